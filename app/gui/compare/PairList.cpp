#include "app/gui/compare/PairList.h"

#include <QHeaderView>

namespace ts::gui {
namespace {

enum StatusChoice { Any, Failed, Passed, Unmatched };

/// Null for the plain colour.
Pen penOf(const PairRow& row, bool isBad) {
    switch (row.cause.value_or(Cause::None)) {
    case Cause::Introduced: return &Ink::bad;
    case Cause::Inherited: return &Ink::doubtful;
    case Cause::Accumulated: return &Ink::accent;
    case Cause::Layout: return &Ink::good;
    default: return isBad ? &Ink::text : nullptr;
    }
}

std::vector<LegendEntry> legendOf(const std::vector<StripBar>& bars, bool isAlone) {
    std::vector<LegendEntry> legend;
    if (std::ranges::count(bars, true, &StripBar::nonFinite) > 0)
        legend.push_back({Mark::Nan, QObject::tr("NaN or Inf")});
    for (const auto& [pen, name] : {std::pair(&Ink::bad, "introduced"),
                                    {&Ink::doubtful, "inherited"},
                                    {&Ink::accent, "accumulated"},
                                    {&Ink::good, "layout"},
                                    {&Ink::text, "failed"}})
        if (!isAlone && std::ranges::count(bars, pen, &StripBar::pen) > 0)
            legend.push_back({Mark::Square, QObject::tr(name), pen});
    if (std::ranges::any_of(bars, [](const StripBar& bar) { return !std::isnan(bar.reference); }))
        legend.push_back({Mark::Line, QObject::tr("known good"), &Ink::baseline});
    return legend;
}

} // namespace

PairList::PairList(ComparisonRun& run)
    : m_run(run), m_status(comboBox("statusFilter", {}, tr("Show only rows of this status"))),
      m_metric(comboBox("stripMetric", {}, tr("The figure that the bars show"))) {
    m_filter->setObjectName("filter");
    m_filter->setPlaceholderText(tr("Filter: text or wildcard"));
    m_filter->setClearButtonEnabled(true);
    m_strip->setObjectName("errorStrip");
    m_table->setObjectName("pairTable");
    usePaper(this);
    QVBoxLayout* layout = tightColumn(this);
    layout->addLayout(row({m_filter, m_status}, {8, 8, 8, 3}));
    layout->addLayout(row({m_metric, nullptr, m_count}));
    layout->addLayout(row({m_knownGood}, {8, 0, 8, 0}));
    layout->addWidget(m_strip);
    layout->addWidget(m_table, 1);
    m_table->rows().setRowHelp([this](std::size_t row) {
        return !m_run.isAlone() ? m_run.rows()[row].explanation()
                                : m_run.tensors()[row].problem.value_or(Problem()).text();
    });

    connect(m_filter, &QLineEdit::textChanged, this, &PairList::applyFilter);
    connect(m_status, &QComboBox::activated, this, &PairList::applyFilter);
    connect(m_metric, &QComboBox::activated, this, &PairList::showStrip);
    connect(m_knownGood, &KnownGood::changed, this, &PairList::showStrip);
    connect(m_strip, &ErrorStrip::rowClicked, this, &PairList::select);
    connect(m_strip, &ErrorStrip::toleranceClicked, this, &PairList::askForTolerance);
    connect(m_table, &TableView::rowChosen, this, [this](std::size_t row) {
        keepSelection();
        m_run.hurry(row);
        m_strip->setSelected(row);
        emit selectionChanged();
    });
    connect(&run, &ComparisonRun::aboutToReplace, this, &PairList::rememberSelection);
    connect(&run, &ComparisonRun::replaced, this, &PairList::showRows);
    connect(&run, &ComparisonRun::rowsChanged, this, &PairList::followRows);
    showRows();
}

void PairList::rememberSelection() {
    m_remembered = selected() ? std::optional(m_run.rows()[*selected()]) : std::nullopt;
    // A row picked from one dump alone is no reason to pass over the first failure once there are two.
    m_followsFirstFailure = m_run.isAlone() || !m_remembered;
}

void PairList::showRows() {
    const bool wasAlone = m_status->count() == 2;
    if (m_status->count() == 0 || wasAlone != m_run.isAlone()) {
        m_status->clear();
        m_status->addItems(m_run.isAlone() ? QStringList{tr("All"), tr("NaN or Inf")}
                                           : QStringList{tr("All"), tr("Failed"), tr("Passed"), tr("Unmatched")});
        m_metric->clear();
        const Table table = m_run.table();
        for (const Column& column : table.columns)
            if (m_run.isAlone() ? column.key == "abs_mean" || column.key == "std" || column.key == "zeros"
                                : column.look == Look::Error || column.key == "max_ulp" || column.key == "mismatched")
                m_metric->addItem(shown(column.title), QString::fromStdString(column.key));
        m_metric->setCurrentIndex(std::max(m_metric->findData("abs_mean"), 0));
    }
    m_table->setTable(m_run.table(), filter());
    showStrip();

    const std::vector<PairRow>& rows = m_run.rows();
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
    m_table->rows().refresh(dependsOnFigures && !m_run.isMeasuring());
    showStrip();
    const std::vector<PairRow>& rows = m_run.rows();
    std::optional<std::size_t> wanted = m_followsFirstFailure ? originOf(rows) : std::nullopt;
    for (std::size_t row = 0; m_followsFirstFailure && !wanted && row < rows.size(); ++row) {
        const bool known = m_run.isAlone() ? m_run.tensors()[row].stats || m_run.tensors()[row].problem
                                           : rows[row].status != Status::Pending;
        if (!known)
            break;
        if (m_run.isAlone() ? m_run.isBad(row) : rows[row].diverges())
            wanted = row;
    }
    if (wanted && !m_run.isMeasuring())
        keepSelection();
    if (wanted && selected() != wanted)
        setSelected(wanted);
}

bool PairList::hasStatus(std::size_t row, int wanted) const {
    switch (wanted) {
    case Failed: return m_run.isBad(row);
    case Passed: return m_run.rows()[row].status == Status::Passed;
    case Unmatched: return m_run.rows()[row].isUnmatched();
    default: return true;
    }
}

TableModel::Filter PairList::filter() const {
    return [this, matches = NameFilter(m_filter->text()), wanted = m_status->currentIndex()](std::size_t row) {
        return hasStatus(row, wanted) && matches(m_run.rows()[row].name);
    };
}

void PairList::applyFilter() {
    m_table->rows().setFilter(filter());
    showStrip();
}

void PairList::showStrip() {
    const std::vector<PairRow>& rows = m_run.rows();
    const TableModel& model = m_table->rows();
    const std::string key = m_metric->currentData().toString().toStdString();
    const Column& column = model.table().columns[model.columnOf(key).value_or(0)];
    const std::vector<double> references = m_knownGood->figuresFor(rows, key);
    std::vector<StripBar> bars(rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
        const bool bad = m_run.isBad(row);
        const bool nonFinite = m_run.isAlone() ? bad && !m_run.tensors()[row].problem
                                               : bad && rows[row].metrics && rows[row].metrics->nonFiniteMismatch > 0;
        bars[row] = {column.cell(row).number().value_or(std::nan("")),   bad, nonFinite, true, penOf(rows[row], bad),
                     references.empty() ? std::nan("") : references[row]};
    }
    for (const std::size_t row : model.shownRows())
        bars[row].faded = false;
    const auto failures = std::ranges::count(bars, true, &StripBar::failed);
    m_strip->setLegend(legendOf(bars, m_run.isAlone()));
    m_strip->setTitle(tr("%1 (log)").arg(m_metric->currentText()));
    m_strip->setAxisLabels(tr("# in execution order"), {});
    m_strip->setNote(rows.empty() ? tr("No tensors are open") : QString());
    m_strip->setBars(std::move(bars), [this](std::size_t row) { return shown(m_run.rows()[row].label()); });
    m_strip->setTolerance(key == "rel_diff" ? std::optional(m_run.threshold()) : std::nullopt);

    const QString total = tr("%1 of %2").arg(groupedNumber(model.rowCount()), groupedNumber(std::ssize(rows)));
    const QString verdict = m_run.isAlone() ? tr("%1 with NaN or Inf") : tr("%1 failed");
    m_count->setText(total + ", " + verdict.arg(groupedNumber(failures)) +
                     (m_run.isMeasuring() ? tr(" so far") : QString()));
}

void PairList::select(std::size_t row) {
    keepSelection();
    setSelected(row);
}

void PairList::setSelected(std::optional<std::size_t> row) {
    if (row)
        m_run.hurry(*row);
    m_table->setCurrentRow(row);
    m_strip->setSelected(row);
    emit selectionChanged();
}

bool PairList::selectFailure(int direction) {
    const std::optional<std::size_t> next =
        m_table->nextRow(direction, [this](std::size_t row) { return m_run.isBad(row); });
    if (next)
        select(*next);
    return next.has_value();
}

QImage PairList::stripPicture(QSize size) const {
    std::vector<StripBar> bars = m_strip->bars();
    for (StripBar& bar : bars)
        bar.faded = false;
    ErrorStrip strip;
    strip.resize(size);
    strip.setTitle(m_strip->title());
    strip.setLegend(m_strip->legend());
    strip.setAxisLabels(m_strip->xAxis().label, {});
    strip.setBars(std::move(bars), {});
    strip.setTolerance(m_strip->tolerance());
    return strip.picture();
}

void PairList::focusFilter() {
    m_filter->setFocus();
    m_filter->selectAll();
}

void PairList::askForTolerance() {
    askForText(this, tr("Tolerance"), tr("A pair fails if its rel diff, Σd² / Σ(x² + y²), is above:"),
               exactNumber(m_run.threshold()), [this](const QString& text) -> QString {
                   const std::optional<std::vector<double>> numbers = numbersIn(text);
                   if (!numbers || numbers->size() != 1 || numbers->front() < 0)
                       return tr("Give one number from 0 up, such as 1e-3");
                   m_run.setThreshold(numbers->front());
                   return {};
               });
}

} // namespace ts::gui
