// What the Compare page adds to the menus.
#include "app/gui/compare/ComparePage.h"
#include "app/gui/compare/PairingDialog.h"

#include <QApplication>

namespace ts::gui {

void ComparePage::makeCommands() {
    const auto focusedChannel = [this] {
        return m_maps->channelOf(QApplication::focusWidget()).value_or(m_view.subject().second ? Difference : Baseline);
    };
    const auto inPlots = [this](QAction* action) {
        action->setShortcutContext(Qt::WidgetShortcut);
        for (Plot* plot : findChildren<Plot*>())
            plot->addAction(action);
        return action;
    };
    const auto goToFailure = [this](int direction) {
        if (!m_list->selectFailure(direction))
            emit m_session.said(tr("No row that is shown has failed"));
    };
    QAction* logCounts = makeAction(tr("Log &counts in histograms"), {},
                                    [this](bool log) { m_inspector->distributions().setLogCounts(log); });
    logCounts->setCheckable(true);
    logCounts->setChecked(true);
    QAction* flicker =
        makeAction(tr("&Baseline in the target's place\tHold B"), {}, [this](bool held) { m_maps->setFlicker(held); });
    flicker->setCheckable(true);

    ownCommands().edit = {
        makeAction(tr("Clear the &brush, then the region"), Qt::Key_Escape,
                   [this] { m_view.brush() ? m_view.setBrush({}) : m_view.viewport().setRegion({}); }),
        makeAction(tr("Pairi&ng and dims…"), Qt::CTRL | Qt::Key_M,
                   [this] { (new PairingDialog(m_session, this))->open(); })};
    ownCommands().view = {
        inPlots(makeAction(tr("&Linear or log10 colours"), Qt::Key_L, [this] { m_maps->colours().toggleLog(); })),
        logCounts,
        makeAction(tr("&Enlarge or restore a map\tDouble click"), {},
                   [this, focusedChannel] { m_maps->toggleEnlarged(focusedChannel()); }),
        flicker,
        makeAction(tr("T&olerance…"), {}, [this] { m_top->askForTolerance(); }),
    };
    ownCommands().view << makeAction(tr("T&ree or table"), Qt::CTRL | Qt::Key_T, [this] {
        m_list->setShowsTable(!m_list->showsTable());
    }) << nullptr;
    for (const View view : allViews)
        ownCommands().view << makeAction(titleOf(view), QKeySequence(QString("Alt+%1").arg(static_cast<int>(view) + 1)),
                                         [this, view] { showView(view); });
    ownCommands().go = {
        makeAction(tr("To &index…"), Qt::CTRL | Qt::Key_G, [this] { inMaps([this] { m_finder.askForIndex(); }); }),
        makeAction(tr("To &worst element"), Qt::CTRL | Qt::Key_J, [this] { inMaps([this] { m_finder.goToWorst(); }); }),
        nullptr,
        makeAction(tr("To the &origin"), Qt::CTRL | Qt::Key_I, [this] { goToOrigin(); }),
        makeAction(tr("&Next failing pair"), Qt::Key_F8, [goToFailure] { goToFailure(1); }),
        makeAction(tr("&Previous failing pair"), Qt::SHIFT | Qt::Key_F8, [goToFailure] { goToFailure(-1); }),
        nullptr,
        inPlots(makeAction(tr("Next &slice"), Qt::Key_PageDown, [this] { m_slicing->step(1); })),
        inPlots(makeAction(tr("Previous s&lice"), Qt::Key_PageUp, [this] { m_slicing->step(-1); })),
    };
}

} // namespace ts::gui
