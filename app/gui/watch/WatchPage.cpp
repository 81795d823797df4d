#include "app/gui/watch/WatchPage.h"

#include "core/watch/WatchOutput.h"

#include <QScrollBar>

namespace ts::gui {
namespace {

/// With the columns that fit the side panel. Sorted by state, the origin and the growing tensors come first.
Table sideTable(const watch::RecordPtr& record) {
    Table table = watch::watchedTable(record);
    std::vector<std::optional<double>> ranks(record->tensors.size());
    for (std::size_t at = 0; at < record->growing.size(); ++at)
        ranks[record->growing[at].tensor] = static_cast<double>(at);
    if (const std::optional<std::size_t> origin = record->offender())
        ranks[*origin] = -1;
    for (Column& column : table.columns) {
        column.brief = column.key == "name" || column.key == "state" || column.key == "largest";
        if (column.key == "state") {
            column.sortKey = [ranks](std::size_t row) { return ranks[row]; };
            column.typicalText = "not finite";
        } else if (column.look == Look::Value) {
            column.caption = [cell = column.cell](std::size_t row) { return evenText(cell(row).number(), 4); };
        }
    }
    return table;
}

} // namespace

WatchPage::WatchPage(Session& session) : m_session(session) {
    layOut();
    connectControls();
    ownCommands().go = {
        makeAction(tr("To the &first NaN or infinity"), Qt::CTRL | Qt::Key_J, [this] { goToOrigin(); }),
        makeAction(tr("&Next growing tensor"), Qt::Key_F8, [this] { goToGrowing(1); }),
        makeAction(tr("&Previous growing tensor"), Qt::SHIFT | Qt::Key_F8, [this] { goToGrowing(-1); }),
        makeAction(tr("Show the &kept tensors\tEnter"), {}, [this] { emit linkWanted(); }),
    };
    showTable(false);
    m_table->sortByColumn(*m_table->rows().columnOf("state"), Qt::AscendingOrder);
    showView();
}

void WatchPage::layOut() {
    usePaper(this);
    m_verdict->setBold(true);
    m_verdict->setWraps();
    m_verdict->setMinimumHeight(m_toKept->sizeHint().height());
    m_extent->setWraps();
    m_top->setAutoFillBackground(true);
    m_top->setBackgroundRole(QPalette::AlternateBase);
    QHBoxLayout* words = row({m_verdict, m_toOrigin, m_toKept}, {8, 2, 8, 0});
    words->setStretch(0, 1);
    QVBoxLayout* top = tightColumn(m_top);
    top->addLayout(words);
    top->addLayout(row({m_extent}, {8, 1, 8, 4}));

    m_table->setObjectName("watchTable");
    m_table->stretchNames(8);
    m_table->setEmptyText(tr("The watched tensors appear here"));
    QHBoxLayout* filtering = row({m_filter, m_count}, {8, 3, 8, 5});
    filtering->setStretch(0, 1);
    QVBoxLayout* side = tightColumn(m_side);
    side->addLayout(filtering);
    side->addWidget(m_table, 1);

    m_groups->setObjectName("watchGroups");
    m_groups->setAccessibleName(tr("The tensors of the map"));
    m_groups->setDocumentMode(true);
    m_groups->setDrawBase(false);
    m_groups->setExpanding(false);
    for (const QString& text : {tr("Outputs"), tr("Gradients"), tr("Parameter gradients")})
        m_groups->addTab(text);
    m_runs->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    QVBoxLayout* layout = tightColumn(this);
    layout->addLayout(row({m_groups, nullptr, m_runs, m_colouring}, {4, 3, 8, 1}));
    layout->addWidget(m_board, 1);
}

void WatchPage::connectControls() {
    connect(&m_session.sources(), &Sources::listChanged, this, &WatchPage::followSources);
    connect(&m_live, &LiveWatch::advanced, this, [this] { showRun(m_runs->currentText()); });
    connect(m_runs, &QComboBox::textActivated, this, &WatchPage::showRun);
    connect(m_toOrigin, &QToolButton::clicked, this, &WatchPage::goToOrigin);
    connect(m_toKept, &QToolButton::clicked, this, &Page::linkWanted);
    connect(&m_board->map(), &PeakMap::keptWanted, this, &Page::linkWanted);
    connect(&m_board->map(), &PeakMap::tensorChosen, this, &WatchPage::select);
    connect(m_board, &WatchBoard::said, &m_session, &Session::said);
    connect(m_board, &WatchBoard::stepsChanged, this, [this](const auto& steps) { m_view.steps = steps; });
    connect(m_table, &TableView::rowChosen, this, &WatchPage::select);
    connect(m_table, &TableView::rowActivated, this, [this](std::size_t tensor) {
        tensor == m_record->offender() ? emit linkWanted() : m_board -> map().setFocus();
    });
    connect(m_groups, &QTabBar::currentChanged, this, [this](int index) {
        const auto group = static_cast<WatchedGroup>(index);
        if (std::exchange(m_view.group, group) == group)
            return;
        // The curve stays with the module, if it has a tensor there.
        const std::vector<std::size_t> rows = m_view.rowsIn(*m_record);
        const auto sibling = std::ranges::find_if(rows, [this](std::size_t at) {
            return m_view.tensor && m_record->tensors[at].module == m_record->tensors[*m_view.tensor].module;
        });
        sibling == rows.end() ? showView() : select(*sibling);
    });
    connect(m_colouring, &QComboBox::activated, this, [this](int index) {
        m_view.showsChange = index == 1;
        showView();
    });
    connect(m_filter, &QLineEdit::textChanged, this, [this](const QString& text) {
        m_view.filter = text.toStdString();
        m_table->rows().setFilter(rowFilter());
        showView();
    });
}

QString WatchPage::lack() const {
    if (m_session.sources().watches().empty())
        return tr("This page follows one training run, and shows where its first NaN or infinity was made.\n"
                  "It needs the folder that the run writes inside this block:\n\n"
                  "with tensorscope.watch(model, \"watch/\", optimizer=optimizer, scaler=scaler):");
    return {};
}

void WatchPage::setCurrent(bool current) {
    if (std::exchange(m_isWide, current) != current) // names such as layers.7.mlp.up_proj.weight.grad are long
        emit wideSideWanted(current);
}

void WatchPage::focusFilter() {
    m_filter->setFocus();
    m_filter->selectAll();
}

void WatchPage::followSources() {
    const Sources& sources = m_session.sources();
    QString wanted = m_runs->currentText();
    if (!sources.isLoading()) {
        QStringList names;
        for (const OpenSource* source : sources.watches()) {
            names << shown(sources.shortName(*source));
            if (m_runs->count() > 0 && m_runs->findText(names.back()) < 0) // it has just been opened
                wanted = names.back();
        }
        m_runs->clear();
        m_runs->addItems(names);
    }
    m_runs->setVisible(m_runs->count() > 1);
    showRun(wanted);
    emit inputChanged();
}

void WatchPage::showRun(const QString& name) {
    const OpenSource* source = m_session.sources().watchNamed(name.toStdString());
    m_runs->setCurrentText(source ? shown(m_session.sources().shortName(*source)) : QString());
    if (source ? source->watched == m_record : m_record->path.empty())
        return;
    const watch::RecordPtr before =
        std::exchange(m_record, source ? source->watched : std::make_shared<const watch::Record>());
    const bool isSameRun = before->path == m_record->path && before->end <= m_record->end;
    if (isSameRun) {
        advanceFrom(*before);
    } else {
        m_view = WatchView::in({}, *m_record);
        m_hasChosen = false;
    }
    showVerdict();
    showTable(isSameRun && before->tensors.size() == m_record->tensors.size());
    showView();
}

void WatchPage::advanceFrom(const watch::Record& before) {
    Json view = m_view.json(before);
    const bool hasNews = before.finding.has_value() != m_record->finding.has_value() ||
                         (before.growing.empty() && !m_record->growing.empty());
    if (hasNews && !m_hasChosen)
        for (const char* key : {"tensor", "group"})
            view.take(key);
    m_view = WatchView::in(view, *m_record);
    if (m_view.steps && m_view.steps->high >= static_cast<double>(before.end)) { // a view of the end stays at the end
        const auto added = static_cast<double>(m_record->end - before.end);
        m_view.steps = {m_view.steps->low + added, m_view.steps->high + added};
    }
}

void WatchPage::showVerdict() {
    const Cell verdict = watch::verdictOf(*m_record);
    const std::optional<watch::Finding>& finding = m_record->finding;
    m_verdict->setText(shown(exactText(verdict)), penOf(verdict.tone));
    m_extent->setText(shown(watch::extentOf(*m_record)));
    m_toOrigin->setVisible(finding || m_record->firstBroken() || !m_record->growing.empty());
    m_toKept->setVisible(finding && finding->dump);
}

TableModel::Filter WatchPage::rowFilter() const {
    return [record = m_record, matches = NameFilter(QString::fromStdString(m_view.filter))](std::size_t row) {
        return matches(record->tensors[row].name);
    };
}

void WatchPage::showTable(bool hasSameRows) {
    if (!hasSameRows)
        return m_table->setTable(sideTable(m_record), rowFilter());
    const int scrolled = m_table->verticalScrollBar()->value(); // a new step must not take the reader's place away
    m_table->updateTable(sideTable(m_record), rowFilter());
    m_table->verticalScrollBar()->setValue(scrolled);
}

void WatchPage::showView() {
    m_groups->setCurrentIndex(static_cast<int>(m_view.group));
    m_colouring->setCurrentIndex(m_view.showsChange ? 1 : 0);
    if (const QString filter = QString::fromStdString(m_view.filter); filter != m_filter->text())
        m_filter->setText(filter);
    if (m_table->currentRow() != m_view.tensor)
        m_table->setCurrentRow(m_view.tensor);
    m_count->setText(tr("%1 of %2, %3 growing")
                         .arg(groupedNumber(m_table->rows().rowCount()), groupedNumber(std::ssize(m_record->tensors)),
                              groupedNumber(std::ssize(m_record->growing))));
    m_board->setContent(m_record, m_view);
    emit subjectChanged();
}

void WatchPage::select(std::size_t tensor) {
    m_hasChosen = true;
    m_view.tensor = tensor;
    m_view.group = groupOf(m_record->tensors[tensor]);
    if (!rowFilter()(tensor))
        m_view.filter.clear();
    showView();
}

void WatchPage::goToOrigin() {
    if (!m_record->finding && !m_record->firstBroken() && m_record->growing.empty())
        return emit m_session.said(tr("There is no NaN or infinity, and no tensor is growing"));
    emit aboutToJump();
    m_view.steps = m_record->finding ? std::optional(leadUpOf(*m_record)) : std::nullopt;
    m_record->tensors.empty() ? showView() : select(watch::gravestFirst(*m_record).front());
}

void WatchPage::goToGrowing(int direction) {
    if (const std::optional<std::size_t> next =
            m_table->nextRow(direction, [this](std::size_t row) { return m_record->growthOf(row) != nullptr; }))
        select(*next);
    else
        emit m_session.said(tr("No tensor that is listed is growing"));
}

} // namespace ts::gui
