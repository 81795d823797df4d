#include "app/gui/window/Menus.h"

#include "app/gui/plots/Plot.h"
#include "app/gui/shell/TableView.h"
#include "app/gui/shell/Theme.h"
#include "app/gui/window/FocusRing.h"
#include "app/gui/window/Help.h"
#include "app/gui/window/MainWindow.h"
#include "app/gui/window/RecentItems.h"
#include "app/gui/window/Reporting.h"
#include "app/gui/window/ToolBar.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QMenuBar>
#include <QSettings>

namespace ts::gui {
namespace {

QString tr(const char* text) {
    return MainWindow::tr(text);
}

/// The platform's keys for a standard command, after the one that we document.
QList<QKeySequence> keys(QKeyCombination ours, QKeySequence::StandardKey standard) {
    QList<QKeySequence> all = QKeySequence::keyBindings(standard);
    all.removeAll(QKeySequence(ours));
    all.prepend(ours);
    return all;
}

Plot* focusedPlot() {
    return qobject_cast<Plot*>(QApplication::focusWidget());
}

void copyText(MainWindow& window) {
    QWidget* focused = QApplication::focusWidget();
    if (window.currentPage().copyFrom(focused))
        return;
    const auto* table = qobject_cast<TableView*>(focused);
    const QString text = table ? table->selectedText() : focusedPlot() ? focusedPlot()->dataText() : QString();
    if (!text.isEmpty())
        QGuiApplication::clipboard()->setText(text);
    emit window.session().said(text.isEmpty() ? tr("Click a table or a plot first, then copy") : tr("Copied"));
}

/// Of the focused plot, or else of the whole page.
QImage pictureOf(MainWindow& window) {
    QWidget* plot = qobject_cast<Drawable*>(QApplication::focusWidget());
    return plot ? window.exporter().pictureOf(*plot).image() : window.currentPage().grab().toImage();
}

void savePlot(MainWindow& window) {
    QWidget* plot = qobject_cast<Drawable*>(QApplication::focusWidget());
    plot = plot ? plot : window.currentPage().mainPlot();
    if (!plot || !plot->isVisible())
        return emit window.session().said(tr("Click a plot first, then save it"));
    window.exporter().askAndSavePlot(*plot);
}

void collectCommands(const QList<QAction*>& actions, QList<QAction*>& commands) {
    for (QAction* action : actions) {
        if (action->menu())
            collectCommands(action->menu()->actions(), commands);
        else if (action->isVisible() && !action->isSeparator())
            commands << action;
    }
}

void addPageCommands(MainWindow& window, QMenu* menu, QList<QAction*> Page::Commands::* part) {
    for (const Page* page : window.pages()) {
        for (QAction* command : page->commands().*part) {
            QAction* action = command ? command : menu->addSeparator();
            menu->addAction(action);
            const auto follow = [&window, page, action] { action->setVisible(&window.currentPage() == page); };
            follow();
            QObject::connect(&window, &MainWindow::pageChanged, action, follow);
        }
    }
}

void addFileMenu(MainWindow& window) {
    Sources& sources = window.session().sources();
    QMenu* menu = window.menuBar()->addMenu(tr("&File"));
    menu->addAction(tr("&Open files…"), QKeySequence::Open, &window, &MainWindow::askForFiles);
    menu->addAction(tr("Open &folder…"), Qt::CTRL | Qt::SHIFT | Qt::Key_O, &window, &MainWindow::askForFolder);
    menu->addAction(tr("Open the e&xample"), &sources, &Sources::openExample);
    QMenu* recent = menu->addMenu(tr("Open &recent"));
    recent->setToolTipsVisible(true);
    QObject::connect(menu, &QMenu::aboutToShow, recent, [recent, &sources] {
        recent->clear();
        for (const RecentItem& item : recentItems()) {
            QAction* action = recent->addAction(item.label().replace('&', "&&"), &sources,
                                                [&sources, item] { sources.open(item.paths, Role::Baseline); });
            action->setToolTip(item.toolTip());
            action->setEnabled(item.exists());
        }
        recent->setEnabled(!recent->isEmpty());
    });
    menu->addSeparator();
    menu->addAction(tr("Re&load"), &sources, &Sources::reloadAll)
        ->setShortcuts(keys(Qt::Key_F5, QKeySequence::Refresh));
    menu->addAction(tr("&Close source"), &window, &MainWindow::closeSource)
        ->setShortcuts(keys(Qt::CTRL | Qt::Key_W, QKeySequence::Close));
    menu->addSeparator();
    menu->addAction(tr("Save the &workspace"), QKeySequence::Save, &window,
                    [&window] { window.workspace().save(false); });
    menu->addAction(tr("Save the workspace &as…"), Qt::CTRL | Qt::SHIFT | Qt::Key_S, &window,
                    [&window] { window.workspace().save(true); });
    menu->addActions(window.toolBar().reportCommands());
    menu->addAction(tr("Export repor&t…"), Qt::CTRL | Qt::SHIFT | Qt::Key_E, &window,
                    [&window] { askForReport(window); });
    QMenu* values = menu->addMenu(tr("Save a map's &values"));
    for (const auto& [text, extent] : {std::pair("The whole &tensor…", Page::Extent::Tensor),
                                       {"The &slice…", Page::Extent::Slice},
                                       {"The &region, or the cells in view…", Page::Extent::Region}})
        values->addAction(tr(text), &window, [&window, wanted = extent] {
            window.exporter().askAndSaveValues(window.currentPage(), wanted);
        });
    menu->addAction(tr("&Export the table…"), Qt::CTRL | Qt::Key_E, &window,
                    [&window] { window.exporter().askAndExport(window.currentPage()); });
    menu->addAction(tr("&Save the plot…"), &window, [&window] { savePlot(window); });
    menu->addAction(tr("Save the &page as a picture…"), &window,
                    [&window] { window.exporter().askAndSave(window.centralWidget()->grab().toImage()); });
    menu->addSeparator();
    menu->addAction(tr("&Quit"), &window, &QWidget::close)
        ->setShortcuts(keys(Qt::CTRL | Qt::Key_Q, QKeySequence::Quit));
}

void addEditMenu(MainWindow& window) {
    QMenu* menu = window.menuBar()->addMenu(tr("&Edit"));
    menu->addAction(tr("&Copy"), QKeySequence::Copy, &window, [&window] { copyText(window); });
    menu->addAction(tr("Copy the &picture"), Qt::CTRL | Qt::SHIFT | Qt::Key_C, &window, [&window] {
        QGuiApplication::clipboard()->setImage(pictureOf(window));
        emit window.session().said(focusedPlot() ? tr("Copied the plot") : tr("Copied the page"));
    });
    menu->addSeparator();
    menu->addAction(tr("&Filter"), QKeySequence::Find, &window, &MainWindow::focusFilter);

    menu->addActions(window.toolBar().editCommands());
    addPageCommands(window, menu, &Page::Commands::edit);
}

void addViewMenu(MainWindow& window) {
    QMenu* menu = window.menuBar()->addMenu(tr("&View"));
    const auto onPlot = [&window](auto act) {
        return [&window, act] {
            if (Plot* plot = focusedPlot() ? focusedPlot() : window.currentPage().mainPlot();
                plot && plot->note().isEmpty())
                act(*plot);
        };
    };
    menu->addAction(tr("Zoom &in"), &window, onPlot([](Plot& plot) { plot.zoomBy(0.5); }))
        ->setShortcuts(keys(Qt::CTRL | Qt::Key_Plus, QKeySequence::ZoomIn) << QKeySequence(Qt::CTRL | Qt::Key_Equal));
    menu->addAction(tr("Zoom o&ut"), QKeySequence::ZoomOut, &window, onPlot([](Plot& plot) { plot.zoomBy(2); }));
    menu->addAction(tr("&Fit"), Qt::CTRL | Qt::Key_0, &window, onPlot([](Plot& plot) { plot.fit(); }));
    menu->addSeparator();
    addPageCommands(window, menu, &Page::Commands::view);
    menu->addSeparator();
    menu->addAction(tr("Show or hide the left colu&mn"), Qt::Key_F9, &window, &MainWindow::toggleLeftColumn);
    QMenu* themes = menu->addMenu(tr("&Theme"));
    auto* group = new QActionGroup(themes);
    for (const auto& [name, text] :
         {std::pair("system", "&System"), std::pair("light", "&Light"), std::pair("dark", "&Dark")}) {
        QAction* action = group->addAction(themes->addAction(tr(text), &window, [theme = QString(name)] {
            QSettings().setValue("theme", theme);
            applyTheme(theme);
        }));
        action->setCheckable(true);
        action->setChecked(QSettings().value("theme", "system") == name);
    }
    menu->addAction(tr("&Reset layout"), &window, &MainWindow::resetLayout);
}

void addGoMenu(MainWindow& window) {
    QMenu* menu = window.menuBar()->addMenu(tr("&Go"));
    for (Page* page : window.pages())
        menu->addAction(page->title(), QKeySequence(QString("Ctrl+%1").arg(page->number())), &window,
                        [&window, page] { window.showPage(page->key()); });
    menu->addSeparator();
    menu->addActions(window.toolBar().goCommands());
    auto* ring = new FocusRing(window);
    menu->addAction(tr("Next pan&e"), Qt::Key_F6, ring, [ring] { ring->goToPane(1); });
    menu->addAction(tr("Previous pane"), Qt::SHIFT | Qt::Key_F6, ring, [ring] { ring->goToPane(-1); });
    menu->addSeparator();
    addPageCommands(window, menu, &Page::Commands::go);
}

} // namespace

void buildMenus(MainWindow& window) {
    addFileMenu(window);
    addEditMenu(window);
    addViewMenu(window);
    addGoMenu(window);
    QMenu* help = window.menuBar()->addMenu(tr("&Help"));
    help->addAction(tr("&Manual"), Qt::SHIFT | Qt::Key_F1, &window, [&window] { showManual(window); });
    help->addAction(tr("Mouse and &keys"), Qt::Key_F1, &window, [&window] { showKeys(window); });
    help->addAction(tr("&Problems"), &window, &MainWindow::showProblems);
    help->addAction(tr("&About Tensorscope"), &window, [&window] { showAbout(window); });
}

QList<QAction*> commandsOf(const MainWindow& window) {
    QList<QAction*> commands;
    collectCommands(window.menuBar()->actions(), commands);
    return commands;
}

QString nameOf(const QAction& command) {
    const auto plain = [](const QString& text) { return text.section('\t', 0, 0).remove('&').remove("…"); };
    const auto* menu = qobject_cast<const QMenu*>(command.parent());
    return (menu && qobject_cast<const QMenu*>(menu->parent()) ? plain(menu->title()) + ": " : QString()) +
           plain(command.text());
}

QString keysOf(const QAction& command) {
    return command.text().split('\t').value(1, command.shortcut().toString(QKeySequence::NativeText));
}

} // namespace ts::gui
