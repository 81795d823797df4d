#pragma once

#include "app/gui/compare/ViewControls.h"
#include "app/gui/shell/Session.h"

#include <QStackedWidget>

namespace ts::gui {

/// Shows any view but the maps, with its controls. It reads only the view that is on show, and in the background.
class BoardPane : public QWidget {
    Q_OBJECT

public:
    /// `sceneOf` gives nothing while no row is selected.
    BoardPane(Session& session, ViewChoices& choices, std::function<std::optional<Scene>()> sceneOf);

    void setView(View view);
    Board& board() { return *static_cast<Board*>(m_boards->currentWidget()); }
    /// Reads the view again, if it is one of these or if none is named.
    void invalidate(std::initializer_list<View> views = {});

signals:
    void picked(const ts::gui::Pick& pick);

protected:
    void showEvent(QShowEvent*) override { invalidate(); }
    void hideEvent(QHideEvent*) override { m_job.stop(); }
    void resizeEvent(QResizeEvent*) override { invalidate({View::Values, View::Heads}); }
    void changeEvent(QEvent* event) override;

private:
    void read();

    std::function<std::optional<Scene>()> m_sceneOf;
    View m_view = View::Overview;
    ViewControls* m_controls;
    QStackedWidget* m_boards = new QStackedWidget;
    std::map<View, Board*> m_made;
    bool m_isQueued = false;
    LatestJob m_job;
};

} // namespace ts::gui
