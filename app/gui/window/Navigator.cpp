#include "app/gui/window/Navigator.h"

#include "app/gui/plots/Plot.h"
#include "app/gui/window/MainWindow.h"

namespace ts::gui {

Navigator::Navigator(MainWindow& window) : QObject(&window), m_window(window) {
    connect(&window, &MainWindow::pageChanged, this, [this] { restore(m_window.currentPage()); });
}

Place Navigator::here() const {
    return {m_window.currentPage().key().toStdString(), m_window.currentPage().state()};
}

void Navigator::remember() {
    m_back.push_back(here());
    m_forward.clear();
    emit changed();
}

void Navigator::follow(const Link& link) {
    remember();
    go(link.to);
}

void Navigator::retrace(int direction) {
    if (!canRetrace(direction))
        return;
    std::vector<Place>& from = direction < 0 ? m_back : m_forward;
    (direction < 0 ? m_forward : m_back).push_back(here());
    const Place place = from.back();
    from.pop_back();
    go(place);
    emit changed();
}

void Navigator::go(const Place& place) {
    m_window.showPage(QString::fromStdString(place.page));
    prepare(place);
    if (Plot* plot = m_window.currentPage().mainPlot(); plot && plot->isVisible())
        plot->setFocus();
}

void Navigator::prepare(const Place& place) {
    m_pending[QString::fromStdString(place.page)] = place.view;
    restore(m_window.currentPage());
}

Json Navigator::stateOf(Page& page) const {
    return m_pending.contains(page.key()) ? m_pending.at(page.key()) : page.state();
}

void Navigator::restore(Page& page, int attempts) {
    const auto pending = m_pending.find(page.key());
    if (pending == m_pending.end())
        return;
    if (page.restore(Json(pending->second)) || attempts == 0)
        m_pending.erase(page.key());
    else
        m_window.session().jobs().whenIdle(this, [this, &page, attempts] { restore(page, attempts - 1); });
}

void Navigator::forget() {
    m_back.clear();
    m_forward.clear();
    m_pending.clear();
    emit changed();
}

} // namespace ts::gui
