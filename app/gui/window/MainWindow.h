#pragma once

#include "app/gui/shell/Page.h"
#include "app/gui/window/Exporter.h"
#include "app/gui/window/Navigator.h"
#include "app/gui/window/Workspace.h"

#include <QMainWindow>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabBar>

namespace ts::gui {

class ToolBar;
class SourcesPanel;

/// Assembles the shell around the pages. The session must outlive it.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    explicit MainWindow(Session& session);

    Session& session() { return m_session; }
    Exporter& exporter() { return *m_exporter; }
    Navigator& navigator() { return *m_navigator; }
    Workspace& workspace() { return *m_workspace; }
    const ToolBar& toolBar() const { return *m_toolBar; }
    /// All that the window holds, as a value.
    Investigation investigation();
    /// Takes the place of all that it holds.
    void adopt(const Investigation& investigation);
    const std::vector<Page*>& pages() const { return m_pages; }
    Page& currentPage() { return *m_pages[m_tabs->currentIndex()]; }
    void showPage(const QString& key);

    void askForFiles();
    void askForFolder();
    void closeSource();
    void showProblems();
    void focusFilter();
    void toggleLeftColumn();
    void resetLayout();

    /// Runs the event loop until no work is left and the window has settled.
    void waitUntilIdle() { m_session.jobs().waitUntilIdle(); }

signals:
    void pageChanged();

protected:
    void contextMenuEvent(QContextMenuEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    void addPage(Page* page);
    void followSources();
    void followPage();
    void showTopPanel();
    void widenLeftColumn(bool widens);
    void rememberSources(SourceKind kind);
    void askToOpen(bool folder);

    Session& m_session;
    Exporter* m_exporter;
    QStackedWidget* m_content = new QStackedWidget;
    QSplitter* m_columns = new QSplitter;
    /// Their state before the left one was widened; empty unless it is.
    QByteArray m_narrowColumns;
    QWidget* m_left = new QWidget;
    SourcesPanel* m_sources;
    QStackedWidget* m_sidePanels = new QStackedWidget;
    QTabBar* m_tabs = new QTabBar;
    QStackedWidget* m_frames = new QStackedWidget;
    QVBoxLayout* m_topPanels = new QVBoxLayout;
    std::vector<Page*> m_pages;
    Navigator* m_navigator = new Navigator(*this);
    Workspace* m_workspace = new Workspace(*this);
    ToolBar* m_toolBar = nullptr;
};

} // namespace ts::gui
