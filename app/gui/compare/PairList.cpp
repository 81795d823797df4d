#include "app/gui/compare/PairList.h"

#include "app/gui/compare/KnownGood.h"
#include "app/gui/tensorplots/PairPlots.h"

#include <QHeaderView>

namespace ts::gui {
namespace {

enum StatusChoice { Any, Failed, Passed, Unmatched };

} // namespace

PairList::PairList(LiveComparison& live)
    : m_live(live), m_status(comboBox("statusFilter", {}, tr("Show only rows of this status"))),
      m_metric(comboBox("stripMetric", {}, tr("The figure that the bars show"))) {
    m_strip->setObjectName("errorStrip");
    m_table->setObjectName("pairTable");
    usePaper(this);
    QVBoxLayout* layout = tightColumn(this);
    layout->addLayout(row({m_filter, m_status}, {8, 8, 8, 3}));
    layout->addLayout(row({m_metric, nullptr, m_count}));
    layout->addLayout(row({new KnownGood(m_live.session())}, {8, 0, 8, 0}));
    layout->addWidget(m_strip);
    layout->addWidget(m_table, 1);
    m_table->rows().setRowHelp([this](std::size_t row) {
        return !m_live.isAlone() ? m_live.rows()[row].explanation()
                                 : m_live.tensors()[row].problem.value_or(Problem()).text();
    });

    connect(m_filter, &QLineEdit::textChanged, this, &PairList::applyFilter);
    connect(m_status, &QComboBox::activated, this, &PairList::applyFilter);
    connect(m_metric, &QComboBox::activated, this, &PairList::showStrip);
    connect(m_strip, &ErrorStrip::rowClicked, this, &PairList::select);
    connect(m_strip, &ErrorStrip::toleranceClicked, this, &PairList::askForTolerance);
    connect(m_table, &TableView::rowChosen, this, [this](std::size_t row) {
        keepSelection();
        m_live.hurry(row);
        m_strip->setSelected(row);
        emit selectionChanged();
    });
    connect(&live, &LiveComparison::aboutToReplace, this, &PairList::rememberSelection);
    connect(&live, &LiveComparison::replaced, this, &PairList::showRows);
    connect(&live, &LiveComparison::rowsChanged, this, &PairList::followRows);
    showRows();
}

void PairList::rememberSelection() {
    m_remembered = selected() ? std::optional(m_live.rows()[*selected()]) : std::nullopt;
    // A row picked from one dump alone is no reason to pass over the first failure once there are two.
    m_followsFirstFailure = m_live.isAlone() || !m_remembered;
}

void PairList::showRows() {
    const bool wasAlone = m_status->count() == 2;
    if (m_status->count() == 0 || wasAlone != m_live.isAlone()) {
        m_status->clear();
        m_status->addItems(m_live.isAlone() ? QStringList{tr("All"), tr("NaN or Inf")}
                                            : QStringList{tr("All"), tr("Failed"), tr("Passed"), tr("Unmatched")});
        m_metric->clear();
        const Table table = m_live.table();
        for (const Column& column : table.columns)
            if (m_live.isAlone() ? column.key == "abs_mean" || column.key == "std" || column.key == "zeros"
                                 : column.look == Look::Error || column.key == "max_ulp" || column.key == "mismatched")
                m_metric->addItem(shown(column.title), QString::fromStdString(column.key));
        m_metric->setCurrentIndex(std::max(m_metric->findData("abs_mean"), 0));
    }
    m_table->setTable(m_live.table(), filter());
    showStrip();

    const std::vector<PairRow>& rows = m_live.rows();
    const auto likeness = [this](const PairRow& row) {
        const bool sameName = m_remembered && (row.name == m_remembered->name || row.name == m_remembered->targetName);
        return sameName ? 1 + (row.step == m_remembered->step ? 2 : 0) + (row.rank == m_remembered->rank ? 1 : 0) : 0;
    };
    const auto best = std::ranges::max_element(rows, {}, likeness);
    m_followsFirstFailure = m_followsFirstFailure || best == rows.end() || likeness(*best) == 0;
    setSelected(best == rows.end() ? std::nullopt : std::optional<std::size_t>(best - rows.begin()));
}

void PairList::followRows() {
    // Rows keep their places while figures arrive, so that nothing moves under the pointer.
    const bool dependsOnFigures =
        m_table->horizontalHeader()->sortIndicatorSection() > 1 || m_status->currentIndex() != Any;
    m_table->rows().refresh(dependsOnFigures && !m_live.isMeasuring());
    showStrip();
    const std::vector<PairRow>& rows = m_live.rows();
    std::optional<std::size_t> wanted = m_followsFirstFailure ? m_live.comparison().origin() : std::nullopt;
    for (std::size_t row = 0; m_followsFirstFailure && !wanted && row < rows.size(); ++row) {
        const bool known = m_live.isAlone() ? m_live.tensors()[row].stats || m_live.tensors()[row].problem
                                            : rows[row].status != Status::Pending;
        if (!known)
            break;
        if (m_live.isAlone() ? m_live.isBad(row) : rows[row].diverges())
            wanted = row;
    }
    if (wanted && !m_live.isMeasuring())
        keepSelection();
    if (wanted && selected() != wanted)
        setSelected(wanted);
}

bool PairList::hasStatus(std::size_t row, int wanted) const {
    switch (wanted) {
    case Failed: return m_live.isBad(row);
    case Passed: return m_live.rows()[row].status == Status::Passed;
    case Unmatched: return m_live.rows()[row].isUnmatched();
    default: return true;
    }
}

TableModel::Filter PairList::filter() const {
    return [this, matches = NameFilter(m_filter->text()), wanted = m_status->currentIndex()](std::size_t row) {
        return hasStatus(row, wanted) && matches(m_live.rows()[row].name);
    };
}

void PairList::applyFilter() {
    m_table->rows().setFilter(filter());
    showStrip();
}

void PairList::showStrip() {
    const std::vector<PairRow>& rows = m_live.rows();
    const TableModel& model = m_table->rows();
    const std::string key = m_metric->currentData().toString().toStdString();
    const Column& column = model.table().columns[model.columnOf(key).value_or(0)];
    std::vector<StripBar> bars = stripBars(m_live.comparison(), column);
    for (std::size_t row = 0; row < rows.size(); ++row) {
        bars[row].faded = true;
        if (m_live.isAlone()) {
            bars[row].failed = m_live.isBad(row);
            bars[row].nonFinite = bars[row].failed && !m_live.tensors()[row].problem;
            bars[row].pen = bars[row].failed ? &Ink::text : nullptr;
        }
    }
    for (const std::size_t row : model.shownRows())
        bars[row].faded = false;
    const auto failures = std::ranges::count(bars, true, &StripBar::failed);
    m_strip->setNote(rows.empty() ? tr("No tensors are open") : QString());
    showBars(*m_strip, std::move(bars), m_metric->currentText(), m_live.isAlone(),
             [this](std::size_t row) { return shown(m_live.rows()[row].label()); });
    m_strip->setTolerance(key == "rel_diff" ? m_live.comparison().options.criteria.threshold : std::nullopt);

    const QString total = tr("%1 of %2").arg(groupedNumber(model.rowCount()), groupedNumber(std::ssize(rows)));
    const QString verdict = m_live.isAlone() ? tr("%1 with NaN or Inf") : tr("%1 failed");
    m_count->setText(total + ", " + verdict.arg(groupedNumber(failures)) +
                     (m_live.isMeasuring() ? tr(" so far") : QString()));
}

void PairList::select(std::size_t row) {
    keepSelection();
    setSelected(row);
}

void PairList::setSelected(std::optional<std::size_t> row) {
    if (row)
        m_live.hurry(*row);
    m_table->setCurrentRow(row);
    m_strip->setSelected(row);
    emit selectionChanged();
}

bool PairList::selectFailure(int direction) {
    const std::optional<std::size_t> next =
        m_table->nextRow(direction, [this](std::size_t row) { return m_live.isBad(row); });
    if (next)
        select(*next);
    return next.has_value();
}

void PairList::focusFilter() {
    m_filter->setFocus();
    m_filter->selectAll();
}

void PairList::askForTolerance() {
    askForText(this, tr("Tolerance"), tr("A pair fails if its rel diff, Σd² / Σ(x² + y²), is above:"),
               exactNumber(m_live.comparison().options.criteria.threshold.value_or(Criteria::defaultThreshold)),
               [this](const QString& text) -> QString {
                   const std::optional<std::vector<double>> numbers = numbersIn(text);
                   if (!numbers || numbers->size() != 1 || numbers->front() < 0)
                       return tr("Give one number from 0 up, such as 1e-3");
                   m_live.session().edit([&](Requests& requests) { requests.compare.threshold = numbers->front(); });
                   return {};
               });
}

} // namespace ts::gui
