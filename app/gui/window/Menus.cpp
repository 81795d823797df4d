#include "app/gui/window/Menus.h"

#include "app/gui/plots/Plot.h"
#include "app/gui/shell/Controls.h"
#include "app/gui/shell/TableView.h"
#include "app/gui/shell/Theme.h"
#include "app/gui/window/MainWindow.h"
#include "app/gui/window/RecentItems.h"
#include "app/gui/window/Reporting.h"
#include "app/gui/window/ReviewBar.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QDialog>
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
    return focusedPlot() ? focusedPlot()->picture() : window.currentPage().grab().toImage();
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

void askForReport(MainWindow& window) {
    if (window.session().sources().all().empty())
        return emit window.session().said(tr("There is nothing to report yet"));
    window.exporter().ask(
        tr("Export report"), "report.xlsx",
        {tr("Workbook (*.xlsx)"), tr("Web page (*.html)"), tr("PDF (*.pdf)"), tr("Markdown summary (*.md)")},
        [&window](const std::string& path) { exportReport(window, path); });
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
    menu->addAction(tr("&Save the picture…"), &window, [&window] { window.exporter().askAndSave(pictureOf(window)); });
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
    menu->addAction(tr("&Swap baseline and target"), Qt::CTRL | Qt::SHIFT | Qt::Key_X, &window.session().sources(),
                    &Sources::swap);
    menu->addAction(window.reviewBar().optionsCommand());
    menu->addActions(window.reviewBar().editCommands());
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
    menu->addActions(window.reviewBar().goCommands());
    menu->addSeparator();
    addPageCommands(window, menu, &Page::Commands::go);
}

void showKeys(MainWindow& window) {
    std::vector<std::pair<QString, QString>> lines{
        {tr("Wheel"), tr("Zoom about the pointer")},
        {tr("Drag"), tr("Pan a map; brush a histogram or the density plot")},
        {tr("Shift+drag"), tr("Select a region of a map")},
        {tr("Arrows"), tr("Move the crosshair")},
    };
    for (const QAction* menu : window.menuBar()->actions()) {
        for (const QAction* action : menu->menu()->actions()) {
            const QStringList parts = action->text().remove('&').remove("…").split('\t');
            if (action->isVisible() && !action->menu() && (parts.size() > 1 || !action->shortcut().isEmpty()))
                lines.emplace_back(parts.value(1, action->shortcut().toString(QKeySequence::NativeText)),
                                   parts.front());
        }
    }
    auto* dialog = new QDialog(&window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Mouse and keys"));
    auto* grid = new QGridLayout(dialog);
    grid->setHorizontalSpacing(18);
    const int half = static_cast<int>(lines.size() + 1) / 2;
    for (int line = 0; line < std::ssize(lines); ++line) {
        auto* key = new ElidedLabel;
        key->setBold(true);
        key->setText(lines[line].first);
        grid->addWidget(key, line % half, line / half * 2);
        grid->addWidget(plainLabel(lines[line].second), line % half, line / half * 2 + 1);
    }
    dialog->show();
}

} // namespace

void buildMenus(MainWindow& window) {
    addFileMenu(window);
    addEditMenu(window);
    addViewMenu(window);
    addGoMenu(window);
    QMenu* help = window.menuBar()->addMenu(tr("&Help"));
    help->addAction(tr("Mouse and &keys"), Qt::Key_F1, &window, [&window] { showKeys(window); });
    help->addAction(tr("&Problems"), &window, &MainWindow::showProblems);
}

} // namespace ts::gui
