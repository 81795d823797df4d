#include "app/gui/accuracy/RowFilters.h"

namespace ts::gui {

RowFilters::RowFilters() : m_worker(comboBox("worker", {}, tr("Show one worker's rows"))) {
    QHBoxLayout* counts = row({}, {8, 3, 8, 6});
    for (int kind = 0; const RowClass& rowClass : rowClasses) {
        QToolButton* button = toolButton(rowClass.key, {}, tr(rowClass.help));
        button->setCheckable(true);
        button->setFocusPolicy(Qt::StrongFocus);
        m_classes.addButton(button, kind++);
        counts->addWidget(button);
    }
    counts->addStretch(1);
    counts->addWidget(m_listed);
    m_classes.button(0)->setChecked(true);
    QVBoxLayout* layout = tightColumn(this);
    layout->addLayout(row({m_name, m_worker}));
    layout->addLayout(counts);

    connect(m_name, &QLineEdit::textChanged, this, &RowFilters::changed);
    connect(&m_classes, &QButtonGroup::idClicked, this, &RowFilters::changed);
    connect(m_worker, &QComboBox::activated, this, [this] {
        showCounts();
        emit changed();
    });
}

void RowFilters::setFindings(const FindingsPtr& findings) {
    m_findings = findings;
    if (!findings)
        return;
    const Lineup& lineup = findings->accuracy->lineup();
    QStringList workers{tr("All workers")};
    for (const WorkerRows& worker : lineup.workers)
        workers << shown(worker.name);
    const auto chosen = static_cast<int>(workers.indexOf(m_worker->currentText()));
    m_worker->clear();
    m_worker->addItems(workers);
    m_worker->setCurrentIndex(std::max(chosen, 0));
    m_worker->setVisible(lineup.workers.size() > 1);
    for (int kind = 0; kind < std::ssize(rowClasses); ++kind)
        m_classes.button(kind)->setVisible(lineup.fp16 || !rowClasses[kind].needsTwoRuns);
    const Accuracy& accuracy = *findings->accuracy;
    findChild<QToolButton*>("mismatch")
        ->setToolTip(tr("The sizes differ, or the max or min by over %1").arg(shown(accuracy.allowanceText())) +
                     (accuracy.settings().allowsForBf16 && lineup.isOfDumps()
                          ? tr(", or the values by more than rounding explains")
                          : QString()));
    if (m_classes.checkedButton()->isHidden())
        m_classes.button(0)->setChecked(true);
    showCounts();
}

void RowFilters::showCounts() {
    const Findings::OfWorker found = m_findings->of(worker());
    for (int kind = 0; kind < std::ssize(rowClasses); ++kind)
        m_classes.button(kind)->setText(tr(rowClasses[kind].title) + "  " + groupedNumber(found.counts[kind]));
}

void RowFilters::showListed(Index count) {
    m_listed->setText(
        m_findings ? tr("%1 of %2").arg(groupedNumber(count), groupedNumber(std::ssize(m_findings->accuracy->rows())))
                   : QString());
}

std::optional<std::size_t> RowFilters::worker() const {
    return m_worker->currentIndex() > 0 ? std::optional<std::size_t>(m_worker->currentIndex() - 1) : std::nullopt;
}

std::function<bool(std::size_t)> RowFilters::filter() const {
    if (!m_findings)
        return {};
    return [accuracy = m_findings->accuracy, matches = NameFilter(m_name->text()), byName = !m_name->text().isEmpty(),
            wanted = worker(), holds = rowClasses[m_classes.checkedId()].holds](std::size_t row) {
        const AccuracyRow& own = accuracy->rows()[row];
        if ((wanted && own.worker != wanted) || !holds(*accuracy, row))
            return false;
        return !byName || (own.either().op && matches(*own.either().op)) || matches(*own.tensor) || matches(own.name());
    };
}

void RowFilters::reveal(std::size_t row) {
    if (filter()(row))
        return;
    m_classes.button(0)->setChecked(true);
    if (worker() != m_findings->accuracy->rows()[row].worker)
        m_worker->setCurrentIndex(0);
    if (!filter()(row))
        m_name->clear();
    showCounts();
    emit changed();
}

void RowFilters::showOnlyAbnormal(bool only) {
    m_classes.button(only ? 1 : 0)->setChecked(true);
    emit changed();
}

void RowFilters::focusName() {
    m_name->setFocus();
    m_name->selectAll();
}

} // namespace ts::gui
