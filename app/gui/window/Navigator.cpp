#include "app/gui/window/Navigator.h"

#include "app/gui/plots/Plot.h"
#include "app/gui/window/MainWindow.h"

namespace ts::gui {

Navigator::Navigator(MainWindow& window) : QObject(&window), m_window(window) {
    connect(&window, &MainWindow::pageChanged, this, [this] { restore(m_window.currentPage()); });
}

Place Navigator::here() const {
    Place place{m_window.currentPage().key(), m_window.currentPage().state()};
    place.state.remove("options");
    return place;
}

void Navigator::depart() {
    m_back.push_back(here());
    m_forward.clear();
    emit changed();
}

void Navigator::follow(const Link& link) {
    if (link.action)
        return link.action->trigger();
    depart();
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
    m_window.showPage(place.page);
    prepare(place);
    if (Plot* plot = m_window.currentPage().mainPlot())
        plot->setFocus();
}

void Navigator::prepare(const Place& place) {
    const QJsonValue options = m_pending[place.page].value("options"); // those of a workspace must not be lost
    m_pending[place.page] = place.state;
    if (options.isObject() && !place.state.contains("options"))
        m_pending[place.page]["options"] = options;
    restore(m_window.currentPage());
}

QJsonObject Navigator::stateOf(Page& page) const {
    return m_pending.contains(page.key()) ? m_pending.at(page.key()) : page.state();
}

void Navigator::restore(Page& page, int attempts) {
    const auto pending = m_pending.find(page.key());
    if (pending == m_pending.end())
        return;
    if (page.restore(QJsonObject(pending->second)) || attempts == 0)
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
