#include "app/gui/window/MainWindow.h"

#include "app/gui/accuracy/AccuracyPage.h"
#include "app/gui/compare/ComparePage.h"
#include "app/gui/curves/CurvesPage.h"
#include "app/gui/rotate/RotatePage.h"
#include "app/gui/shell/Theme.h"
#include "app/gui/trace/TracePage.h"
#include "app/gui/watch/WatchPage.h"
#include "app/gui/window/Banner.h"
#include "app/gui/window/DropZones.h"
#include "app/gui/window/Menus.h"
#include "app/gui/window/PageFrame.h"
#include "app/gui/window/RawDialog.h"
#include "app/gui/window/SourcesPanel.h"
#include "app/gui/window/StatusBar.h"
#include "app/gui/window/ToolBar.h"
#include "app/gui/window/WeightsSwitch.h"
#include "app/gui/window/Welcome.h"
#include "core/dumps/Formats.h"

#include <QAbstractSpinBox>
#include <QApplication>
#include <QCloseEvent>
#include <QFileDialog>
#include <QLineEdit>
#include <QScreen>
#include <QSettings>

namespace ts::gui {
namespace {

constexpr QSize usualSize(1366, 768);
/// Room for the desktop's title bar and borders, whose size is not known before the window is shown.
constexpr QMargins windowFrame(2, 36, 2, 4);

/// The columns keep these proportions, so that a wide screen shows more of the table too.
QList<int> usualColumns() {
    return {3000, 10620};
}

QString dumpFilter() {
    QStringList patterns;
    for (const DumpFormat& format : dumpFormats())
        for (const std::string_view extension : format.extensions)
            patterns << "*." + shown(extension);
    return QObject::tr("Tensor dumps (%1)").arg(patterns.join(' '));
}

} // namespace

MainWindow::MainWindow(Session& session)
    : m_session(session), m_exporter(new Exporter(*this)), m_sources(new SourcesPanel(session.sources())) {
    setWindowIcon(applicationIcon());
    auto* welcome = new Welcome;
    auto* banner = new Banner(session.problems());
    auto* status = new StatusBar(session);
    QVBoxLayout* left = tightColumn(m_left);
    left->addWidget(m_sources);
    left->addWidget(new WeightsSwitch(session));
    left->addWidget(m_sidePanels, 1);
    m_tabs->setObjectName("pageTabs");
    m_tabs->setAccessibleName(tr("Page"));
    m_tabs->setDocumentMode(true);
    m_tabs->setDrawBase(false);
    m_tabs->setExpanding(false);
    m_tabs->setUsesScrollButtons(false);
    m_columns->addWidget(m_left);
    m_columns->addWidget(m_frames);
    m_columns->setChildrenCollapsible(false);
    m_content->addWidget(welcome);
    m_content->addWidget(m_columns);
    setCentralWidget(new QWidget);
    QVBoxLayout* central = tightColumn(centralWidget());
    central->addWidget(banner);
    central->addLayout(m_topPanels);
    central->addWidget(m_content, 1);
    setStatusBar(status);

    addPage(new ComparePage(session));
    addPage(new RotatePage(session));
    addPage(new AccuracyPage(session));
    addPage(new CurvesPage(session));
    addPage(new TracePage(session));
    addPage(new WatchPage(session));
    m_toolBar = new ToolBar(*this, m_tabs);
    addToolBar(m_toolBar);
    buildMenus(*this);
    new DropZones(session.sources(), this);

    Sources& sources = session.sources();
    connect(welcome, &Welcome::filesWanted, this, &MainWindow::askForFiles);
    connect(welcome, &Welcome::folderWanted, this, &MainWindow::askForFolder);
    connect(welcome, &Welcome::exampleWanted, &sources, &Sources::openExample);
    connect(welcome, &Welcome::recentWanted, &sources,
            [&sources](const RecentItem& item) { sources.open(item.paths); });
    connect(banner, &Banner::detailsWanted, this, &MainWindow::showProblems);
    connect(status, &StatusBar::problemsWanted, this, &MainWindow::showProblems);
    connect(&session, &Session::exportWanted, this, [this] { m_exporter->askAndExport(currentPage()); });
    connect(&sources, &Sources::arrived, this, [this](const std::vector<SourceKind>& kinds) {
        if (std::ranges::none_of(kinds, [this](SourceKind kind) { return currentPage().takes(kind); }))
            showPage(
                (*std::ranges::find_if(m_pages, [&](const Page* page) { return page->takes(kinds.front()); }))->key());
    });
    connect(&sources, &Sources::listChanged, this, &MainWindow::followSources);
    connect(&sources, &Sources::rolesChanged, this, &MainWindow::rememberSources);
    connect(
        &sources, &Sources::descriptionWanted, this,
        [this](const std::string& path) { RawDialog::ask(m_session.sources(), path, this); }, Qt::QueuedConnection);
    connect(m_tabs, &QTabBar::currentChanged, this, &MainWindow::followPage);

    // restoreGeometry moves a window that was last on an absent screen to a present one.
    const QSettings settings;
    if (!restoreGeometry(settings.value("geometry").toByteArray()))
        resize(usualSize.boundedTo(screen()->availableSize().shrunkBy(windowFrame)));
    if (!m_columns->restoreState(settings.value("columns/splitter").toByteArray()))
        m_columns->setSizes(usualColumns());
    followSources();
    followPage();
}

void MainWindow::addPage(Page* page) {
    m_pages.push_back(page);
    auto* frame = new PageFrame(page, m_session.sources());

    if (QWidget* top = page->topPanel())
        m_topPanels->addWidget(top);
    m_sidePanels->addWidget(page->sidePanel()); // Tab takes them in this order
    m_frames->addWidget(frame);
    m_tabs->setTabToolTip(m_tabs->addTab(page->title()), QString("Ctrl+%1").arg(page->number()));
    connect(page, &Page::inputChanged, this, &MainWindow::showTopPanel);
    connect(page, &Page::wideSideWanted, this, [this, page](bool isWanted) {
        page->setProperty("wantsWideSide", isWanted);
        widenLeftColumn(
            std::ranges::any_of(m_pages, [](const Page* each) { return each->property("wantsWideSide").toBool(); }));
    });
    connect(page, &Page::aboutToJump, m_navigator, &Navigator::remember);
    connect(frame, &PageFrame::filesWanted, this, &MainWindow::askForFiles);
    connect(frame, &PageFrame::folderWanted, this, &MainWindow::askForFolder);
    connect(page, &Page::inputChanged, this, [this] { m_session.sources().setKindInUse(currentPage().sourceKind()); });

    for (QWidget* part : {static_cast<QWidget*>(page), page->sidePanel()})
        for (QWidget* control : part->findChildren<QWidget*>())
            if (qobject_cast<QLineEdit*>(control) || qobject_cast<QAbstractSpinBox*>(control))
                control->setAcceptDrops(false); // a text box would take a dropped file as its address
}

void MainWindow::widenLeftColumn(bool widens) {
    const int wide = width() * 7 / 20;
    if (widens && m_left->width() < wide) {
        m_narrowColumns = m_columns->saveState();
        m_columns->setSizes({wide, width() - wide});
    } else if (!widens) {
        m_columns->restoreState(std::exchange(m_narrowColumns, {}));
    }
}

void MainWindow::showTopPanel() {
    for (Page* page : m_pages)
        if (QWidget* top = page->topPanel())
            top->setVisible(page == &currentPage() && page->lack().isEmpty());
}

void MainWindow::followPage() {
    m_frames->setCurrentIndex(m_tabs->currentIndex());
    showTopPanel();
    m_sidePanels->setCurrentIndex(m_tabs->currentIndex());
    for (Page* page : m_pages)
        page->setCurrent(page == &currentPage());
    m_session.sources().setKindInUse(currentPage().sourceKind());
    emit m_session.said({});
    emit pageChanged();
}

void MainWindow::showPage(const QString& key) {
    if (const auto page = std::ranges::find(m_pages, key, &Page::key); page != m_pages.end())
        m_tabs->setCurrentIndex(static_cast<int>(page - m_pages.begin()));
}

Investigation MainWindow::investigation() {
    Investigation whole{{}, m_session.requests(), m_session.notes().all(), currentPage().key().toStdString()};
    for (const OpenSource& source : m_session.sources().all())
        whole.sources.push_back(source.plain());
    for (Page* page : m_pages)
        whole.views.set(page->key().toStdString(), m_navigator->stateOf(*page));
    whole.report = m_session.notes().layout();
    return whole;
}

void MainWindow::adopt(const Investigation& investigation) {
    m_navigator->forget();
    m_session.sources().replaceAll({});
    m_session.edit([&](Requests& requests) { requests = investigation.requests; });
    m_session.sources().replaceAll(investigation.sources);
    m_session.notes().reset(investigation.notes, investigation.report);
    showPage(QString::fromStdString(investigation.page));
    for (const Json& view : investigation.views.items())
        if (view.type() == Json::Type::Object)
            m_navigator->prepare({view.key(), view});
}

void MainWindow::followSources() {
    m_content->setCurrentIndex(m_session.sources().all().empty() ? 0 : 1);
    m_tabs->setEnabled(!m_session.sources().all().empty());
    const Sources& sources = m_session.sources();
    const QString names =
        shown(sources.titleOf(sources.kindInUse())).replace("[*]", "[*][*]"); // Qt's placeholder for "modified"
    setWindowTitle((names.isEmpty() ? QString() : names + " - ") + "Tensorscope");
}

void MainWindow::contextMenuEvent(QContextMenuEvent* event) {
    QWidget* under = childAt(event->pos());
    if (auto* plot = qobject_cast<Drawable*>(under);
        plot || currentPage().isAncestorOf(under) || m_sidePanels->isAncestorOf(under))
        m_toolBar->showLinks(event->globalPos(), plot);
}

void MainWindow::rememberSources(SourceKind kind) {
    RecentItem item;
    for (const Role role : bothRoles)
        if (const OpenSource* holder = m_session.sources().openHolderOf(role, kind); holder && !holder->raw.dtype)
            item.paths.push_back(holder->path);
    const auto isIn = [&](const RecentItem& old) { return std::ranges::count(old.paths, item.paths.front()) > 0; };
    // Closing one of a pair leaves the other alone, which is no new item.
    if (const std::vector<RecentItem> known = recentItems();
        item.paths.size() == 2 || (!item.paths.empty() && (known.empty() || !isIn(known.front()))))
        addRecentItem(item);
}

void MainWindow::askForFiles() {
    askToOpen(false);
}

void MainWindow::askForFolder() {
    askToOpen(true);
}

void MainWindow::askToOpen(bool folder) {
    auto* dialog = new QFileDialog(this, folder ? tr("Open a folder") : tr("Open files"),
                                   QSettings().value("openFolder").toString());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(folder ? QFileDialog::Directory : QFileDialog::ExistingFiles);
    if (!folder)
        dialog->setNameFilters({tr("All files (*)"), dumpFilter(), tr("Workspaces (*.tensorscope)")});
    connect(dialog, &QFileDialog::filesSelected, this, [this](const QStringList& files) {
        QSettings().setValue("openFolder", QFileInfo(files.value(0)).absolutePath());
        m_session.sources().openUnordered(pathsByName(files));
    });
    dialog->open();
}

void MainWindow::closeSource() {
    if (const OpenSource* source = m_sources->current())
        m_session.sources().close(source);
}

void MainWindow::showProblems() {
    showProblemList(this, m_session.problems());
}

void MainWindow::focusFilter() {
    m_left->show();
    currentPage().focusFilter();
}

void MainWindow::toggleLeftColumn() {
    m_left->setVisible(m_left->isHidden());
}

void MainWindow::resetLayout() {
    QSettings().remove("columns");
    m_left->show();
    m_columns->setSizes(usualColumns());
    for (Page* page : m_pages)
        page->resetLayout();
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (m_exporter->isWriting()) { // closing must not lose an export
        event->ignore();
        return QTimer::singleShot(100, this, &QWidget::close);
    }
    if (!m_session.notes().areSaved()) {
        event->ignore();
        return m_workspace->afterSavingNotes([this] { QTimer::singleShot(0, this, &QWidget::close); });
    }
    QSettings settings;
    settings.setValue("geometry", saveGeometry());
    if (m_left->isVisible())
        settings.setValue("columns/splitter", m_narrowColumns.isEmpty() ? m_columns->saveState() : m_narrowColumns);
    for (const Page* page : m_pages)
        page->saveLayout();
    QMainWindow::closeEvent(event);
}

} // namespace ts::gui
