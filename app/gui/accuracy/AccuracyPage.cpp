#include "app/gui/accuracy/AccuracyPage.h"

#include "core/accuracy/AccuracyOutput.h"

namespace ts::gui {
namespace {

/// With even digits, and with the errors beside the flags, where they need no scrolling. Exports keep them last.
Table forThePage(Table table) {
    for (Column& column : table.columns)
        if (column.look == Look::Value)
            column.caption = [cell = column.cell](std::size_t row) { return evenText(cell(row).number(), 5); };
    std::stable_partition(std::ranges::find(table.columns, "reasons", &Column::key) + 1, table.columns.end(),
                          [](const Column& column) { return column.look == Look::Percent; });
    return table;
}

} // namespace

AccuracyPage::AccuracyPage(Session& session)
    : m_session(session), m_input(comboBox("accuracyInput", {}, tr("What the table is made from"))),
      m_format(comboBox("format", {}, tr("The format that values must fit"))),
      m_goToFirst(toolButton("goToNonFinite", tr("Go to it"), tr("Select the row that is named here"))) {
    usePaper(this);
    usePaper(m_side);
    makeCommands();
    m_heading->setBold(true);
    m_verdict->setBold(true);
    m_lossScale->setObjectName("lossScale");
    m_lossScale->setToolTip(tr("The factor on the second run's gradients, such as 1024 or 2^10"));
    m_lossScale->setFixedWidth(fontMetrics().height() * 5);
    m_lossScale->setAlignment(Qt::AlignRight);
    for (const DType format : accuracyFormats)
        m_format->addItem(shown(nameOf(format)));
    QToolButton* exporting =
        toolButton("exportXlsx", tr("Export xlsx"), tr("Write the rows as they are shown (Ctrl+E)"));
    m_heatmapButton->setObjectName("showHeatmap");
    m_heatmapButton->setDefaultAction(m_heatmap);
    m_table->setObjectName("accuracyTable");
    m_table->rows().arrangeInBackground(session.jobs());
    m_table->freezeColumns();
    m_table->setWidestColumn(29);
    m_table->addAction(m_heatmap);

    QVBoxLayout* layout = tightColumn(this);
    layout->addLayout(row({m_heading, m_input, nullptr, plainLabel(tr("Loss scale")), m_lossScale,
                           plainLabel(tr("  Format")), m_format, m_heatmapButton, exporting},
                          {8, 6, 8, 3}));
    layout->addLayout(row({m_verdict, m_goToFirst, nullptr}));
    layout->addLayout(row({m_safeScale, m_useLikelyScale, nullptr}));
    layout->addWidget(m_filters);
    layout->addWidget(m_table, 1);
    m_plot->setObjectName("rangePlot");
    m_plotCaption->setFont(smallerFont(font()));
    m_plotCaption->setWordWrap(true);
    QVBoxLayout* side = tightColumn(m_side);
    side->addWidget(m_plot, 1);
    side->addLayout(row({m_plotCaption}));

    connect(&m_live, &LiveAccuracy::replaced, this, &AccuracyPage::showRows);
    connect(&m_live, &LiveAccuracy::rejudged, this, [this] {
        showFindings();
        m_table->updateTable(forThePage(accuracyTable(m_live.findings()->accuracy)), m_filters->filter());
    });
    connect(m_input, &QComboBox::activated, this, [this](int index) {
        m_session.edit(
            [&](Requests& requests) { requests.accuracy.input = accuracyInputs(m_session.sources()).at(index); });
    });
    connect(m_format, &QComboBox::activated, this, [this](int index) {
        m_session.edit([index](Requests& requests) { requests.accuracy.format = accuracyFormats[index]; });
    });
    connect(m_lossScale, &QLineEdit::textChanged, this, &AccuracyPage::takeLossScale);
    connect(&session, &Session::requestsChanged, this, &AccuracyPage::followRequest);
    connect(m_useLikelyScale, &QToolButton::clicked, this,
            [this] { m_lossScale->setText(exactNumber(*m_live.findings()->likelyLossScale)); });
    connect(m_goToFirst, &QToolButton::clicked, this, [this] { select(*firstTrouble()); });
    connect(exporting, &QToolButton::clicked, &session, &Session::exportWanted);
    connect(m_filters, &RowFilters::changed, this, [this] {
        m_table->rows().setFilter(m_filters->filter());
        showVerdict();
    });
    connect(&m_table->rows(), &TableModel::arranged, this, [this] {
        m_filters->showListed(m_table->rows().rowCount());
        m_plot->setListed(m_table->rows().shownRows());
    });
    connect(m_table, &TableView::rowChosen, this, &AccuracyPage::followChoice);
    connect(m_table, &TableView::rowActivated, this, &AccuracyPage::showHeatmap);
    connect(m_plot, &RangePlot::rowClicked, this, &AccuracyPage::select);
    showRows();
}

void AccuracyPage::makeCommands() {
    m_heatmap = makeAction(tr("Show &heatmap\tEnter"), {}, [this] { showHeatmap(); });
    m_heatmap->setIconText(tr("Show heatmap"));
    ownCommands().go = {
        makeAction(tr("To the &first non-finite row"), Qt::CTRL | Qt::Key_J, [this] { goToFirstNonFinite(); }),
        makeAction(tr("&Next abnormal row"), Qt::Key_F8, [this] { goToAbnormal(1); }),
        makeAction(tr("&Previous abnormal row"), Qt::SHIFT | Qt::Key_F8, [this] { goToAbnormal(-1); }),
        m_heatmap,
    };
}

QString AccuracyPage::lack() const {
    if (accuracyInputs(m_session.sources()).empty())
        return tr("This page lines up an fp32 run and an fp16 or bf16 run, and flags what overflowed or drifted.\n"
                  "It needs their tensor dumps, or the logs that Paddle writes with FLAGS_check_nan_inf=1 "
                  "FLAGS_check_nan_inf_level=3.\n"
                  "From the fp32 run alone, it tells what would not fit.");
    return {};
}

void AccuracyPage::showInputs() {
    using enum AccuracyInput;
    m_input->clear();
    for (const AccuracyInput input : accuracyInputs(m_session.sources())) {
        m_input->addItem(input == Logs    ? tr("From the logs")
                         : input == Dumps ? tr("From the dumps")
                                          : tr("Forecast from the baseline"));
        if (input == m_live.input())
            m_input->setCurrentIndex(m_input->count() - 1);
    }
    m_input->setVisible(m_input->count() > 1);
    const auto [first, second] = accuracySources(m_session.sources(), m_live.input());
    const Sources& sources = m_session.sources();
    m_heading->setText(second  ? tr("%1 vs %2").arg(shown(sources.shortName(*first)), shown(sources.shortName(*second)))
                       : first ? tr("%1 alone").arg(shown(sources.shortName(*first)))
                               : QString());
    emit inputChanged();
}

void AccuracyPage::showRows() {
    showInputs();
    showFindings();
    const FindingsPtr& findings = m_live.findings();
    m_table->setEmptyText(findings          ? tr("There are no floating-point tensors")
                          : m_live.isBusy() ? tr("Reading…")
                                            : tr("Not computed. Press F5 to try again."));
    m_table->setTable(findings ? forThePage(accuracyTable(findings->accuracy)) : Table(), m_filters->filter());
    if (findings && !findings->accuracy->rows().empty()) {
        const std::vector<AccuracyRow>& rows = findings->accuracy->rows();
        const auto remembered = std::ranges::find_if(rows, [this](const AccuracyRow& row) {
            return m_remembered.find(*row.tensor) != std::string::npos && row.label() == m_remembered;
        });
        m_table->setCurrentRow(remembered != rows.end() ? remembered - rows.begin() : firstTrouble().value_or(0));
    }

    showSelection();
}

void AccuracyPage::showFindings() {
    const FindingsPtr& findings = m_live.findings();
    m_filters->setFindings(findings);
    m_filters->setVisible(findings != nullptr);
    const std::optional<double> likely = findings ? findings->likelyLossScale : std::nullopt;
    m_useLikelyScale->setVisible(likely && likely != findings->accuracy->settings().lossScale);
    m_useLikelyScale->setText(tr("Set the loss scale to %1").arg(exactNumber(likely.value_or(1))));
    m_plotCaption->setVisible(findings != nullptr);
    m_plot->setNote(findings ? QString() : tr("Each tensor's magnitudes appear here"));
    showVerdict();
    if (!findings)
        return;
    const AccuracyPtr& accuracy = findings->accuracy;
    m_format->setCurrentText(shown(nameOf(accuracy->settings().format)));
    findings->drawIn(*m_plot);
    m_plotCaption->setText(
        (accuracy->lineup().isOfDumps() ? tr("A bar runs from the least magnitude above zero to the largest.")
                                        : tr("A bar spans |max|, |min| and |mean|: logs hold no smaller values.")) +
        (accuracy->rows().size() > 200 ? tr(" Thin rows share a bar.") : QString()) +
        (accuracy->settings().lossScale != 1 ? tr(" The first run's gradients are drawn times the loss scale.")
                                             : QString()));
}

std::optional<std::size_t> AccuracyPage::firstTrouble() const {
    const Findings::OfWorker found =
        m_live.findings() ? m_live.findings()->of(m_filters->worker()) : Findings::OfWorker();
    return found.firstNonFinite ? found.firstNonFinite : found.firstAbnormal;
}

void AccuracyPage::showVerdict() {
    const FindingsPtr& findings = m_live.findings();
    m_goToFirst->setVisible(firstTrouble().has_value());
    const Cell verdict = findings ? accuracyVerdict(*findings->accuracy, firstTrouble()) : Cell();
    m_verdict->setText(shown(exactText(verdict)), penOf(verdict.tone));
    showSafeScale();
}

void AccuracyPage::followRequest(const Requests& before) {
    const AccuracyRequest& now = m_session.requests().accuracy;
    if (now.lossScale != before.accuracy.lossScale &&
        parseLossScale(m_lossScale->text().toStdString()) != now.lossScale)
        m_lossScale->setText(exactNumber(now.lossScale));
    if (now.abnormalOnly != before.accuracy.abnormalOnly)
        m_filters->showOnlyAbnormal(now.abnormalOnly);
}

void AccuracyPage::takeLossScale() {
    const std::optional<double> scale = parseLossScale(m_lossScale->text().toStdString());
    if (scale)
        m_session.edit([scale](Requests& requests) { requests.accuracy.lossScale = *scale; });
    showSafeScale();
}

void AccuracyPage::showSafeScale() {
    const std::optional<double> scale = parseLossScale(m_lossScale->text().toStdString());
    if (!scale)
        return m_safeScale->setText(tr("The loss scale must be a number above 0, such as 1024 or 2^10"), &Ink::bad);

    const Accuracy* accuracy = m_live.findings() ? m_live.findings()->accuracy.get() : nullptr;
    if (!accuracy)
        return m_safeScale->setText({});
    QStringList said;
    const std::optional<int> safe = accuracy->needsLossScale() ? accuracy->safeLossScaleLog2() : std::nullopt;
    if (accuracy->settings().allowsForBf16)
        said << tr("The rounding of bf16 is allowed for.");
    if (safe)
        said << tr("Largest safe loss scale: %1.").arg(shown(powerOfTwoText(*safe)));
    else
        said << (accuracy->safeLossScaleLog2() ? tr("bf16 has the range of fp32, and needs no loss scale.")
                                               : tr("There are no gradients, so the loss scale has no effect."));
    if (!m_useLikelyScale->isHidden())
        said << tr("Most gradients look scaled by %1.").arg(exactNumber(*m_live.findings()->likelyLossScale));
    m_safeScale->setText(said.join(' '), !safe ? &Ink::faint : scale >= std::ldexp(2, *safe) ? &Ink::bad : &Ink::text);
}

void AccuracyPage::select(std::size_t row) {
    m_filters->reveal(row);
    m_table->setCurrentRow(row);
    followChoice(row);
}

void AccuracyPage::followChoice(std::size_t row) {
    m_remembered = m_live.findings()->accuracy->rows()[row].label();
    showSelection();
}

void AccuracyPage::showSelection() {
    const std::optional<std::size_t> row = m_table->currentRow();
    m_plot->setSelected(row);
    emit subjectChanged();
    const bool hasValues = row && m_live.findings()->accuracy->lineup().isOfDumps();
    m_heatmap->setEnabled(hasValues);
    m_heatmap->setToolTip(hasValues ? tr("Open this tensor on the Compare page, at the offending element")
                                    : tr("Logs hold no elements: open tensor dumps to see heatmaps"));
}

void AccuracyPage::goToFirstNonFinite() {
    if (const std::optional<std::size_t> first =
            m_live.findings() ? m_live.findings()->of(m_filters->worker()).firstNonFinite : std::nullopt)
        select(*first);
    else
        emit m_session.said(tr("No row has NaN or infinity"));
}

void AccuracyPage::goToAbnormal(int direction) {
    if (const std::optional<std::size_t> next = m_table->nextRow(
            direction, [this](std::size_t row) { return m_live.findings()->accuracy->flags(row) != 0; }))
        select(*next);
    else
        emit m_session.said(tr("No row that is shown is abnormal"));
}

void AccuracyPage::showHeatmap() {
    m_heatmap->isEnabled() ? emit linkWanted() : emit m_session.said(m_heatmap -> toolTip());
}

std::optional<Export> AccuracyPage::exportTables() const {
    if (!m_live.findings())
        return std::nullopt;
    const AccuracyPtr& accuracy = m_live.findings()->accuracy;
    Export content{.tables = {accuracyTable(accuracy)}, .totalRows = accuracy->rows().size()};
    content.tables.front().rows = m_table->rows().shownRows();
    content.writeWorkbook = [accuracy](OutputFile& file, const std::vector<Table>& tables, const Control& control) {
        writeAccuracyWorkbook(file, accuracy, tables.front().rows, control);
    };
    return content;
}

} // namespace ts::gui
