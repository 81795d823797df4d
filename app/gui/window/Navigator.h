#pragma once

#include "app/gui/shell/Page.h"

#include <map>

namespace ts::gui {

class MainWindow;

/// Follows links between pages, and remembers the way back.
class Navigator : public QObject {
    Q_OBJECT

public:
    explicit Navigator(MainWindow& window);

    /// The present page's selection and zoom.
    Place here() const;
    /// Back will return to it.
    void remember();
    void follow(const Link& link);

    /// Back (-1) or forward (1).
    void retrace(int direction);
    bool canRetrace(int direction) const { return !(direction < 0 ? m_back : m_forward).empty(); }

    /// The page takes on this state once it is shown and has its data.
    void prepare(const Place& place);
    /// What it has, or is yet to take on.
    Json stateOf(Page& page) const;
    void forget();

signals:
    void changed();

private:
    /// Lets a page that is at work take on its state.
    void restore(Page& page, int attempts = 8);
    void go(const Place& place);

    MainWindow& m_window;
    std::vector<Place> m_back;
    std::vector<Place> m_forward;
    std::map<QString, Json> m_pending;
};

} // namespace ts::gui
