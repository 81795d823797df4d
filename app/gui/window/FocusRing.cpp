#include "app/gui/window/FocusRing.h"

#include "app/gui/plots/Plot.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QFocusEvent>
#include <QSplitter>
#include <QToolBar>

namespace ts::gui {
namespace {

/// The innermost part of a splitter that holds it; or else the toolbar or the window.
const QWidget* paneOf(const QWidget* widget) {
    while (!widget->isWindow() && !qobject_cast<const QToolBar*>(widget) &&
           !qobject_cast<const QSplitter*>(widget->parentWidget()))
        widget = widget->parentWidget();
    return widget;
}

bool showsData(const QWidget* widget) {
    return qobject_cast<const Drawable*>(widget) || qobject_cast<const QAbstractItemView*>(widget);
}

} // namespace

FocusRing::FocusRing(QWidget& window) : QObject(&window), m_window(window) {
    QApplication::instance()->installEventFilter(this);
}

bool FocusRing::eventFilter(QObject* watched, QEvent* event) {
    auto* widget = event->type() == QEvent::FocusIn ? qobject_cast<QWidget*>(watched) : nullptr;
    if (!widget || widget->window() != &m_window || !widget->hasFocus())
        return false;
    const Qt::FocusReason reason = static_cast<QFocusEvent*>(event)->reason();
    if (reason == Qt::ActiveWindowFocusReason || reason == Qt::PopupFocusReason) // it comes back as it was
        return false;
    if (!m_frame)
        m_frame = new QFocusFrame(&m_window);
    const bool isByKey =
        reason == Qt::TabFocusReason || reason == Qt::BacktabFocusReason || reason == Qt::ShortcutFocusReason;
    m_frame->setWidget(isByKey && !qobject_cast<Plot*>(widget) ? widget : nullptr); // a plot colours its own frame
    return false;
}

void FocusRing::goToPane(int direction) {
    std::vector<QWidget*> stops;
    for (QWidget* widget = m_window.nextInFocusChain(); widget != &m_window; widget = widget->nextInFocusChain()) {
        if (!widget->isVisible() || !widget->isEnabled() || (widget->focusPolicy() & Qt::TabFocus) == 0 ||
            widget->focusProxy() || widget->window() != &m_window)
            continue;
        const auto stop = std::ranges::find(stops, paneOf(widget), paneOf);
        if (stop == stops.end())
            stops.push_back(widget);
        else if (showsData(widget) && !showsData(*stop))
            *stop = widget;
    }
    if (stops.empty())
        return;
    std::ranges::sort(stops, {}, [this](const QWidget* stop) {
        const QPoint corner = paneOf(stop) == &m_window ? QPoint(0, stop->mapTo(&m_window, QPoint()).y())
                                                        : paneOf(stop)->mapTo(&m_window, QPoint());
        return std::pair(corner.x(), corner.y());
    });
    const QWidget* focused = m_window.focusWidget();
    const auto here = std::ranges::find(stops, focused ? paneOf(focused) : nullptr, paneOf);
    const auto count = std::ssize(stops);
    stops[here == stops.end() ? 0 : (here - stops.begin() + direction + count) % count]->setFocus(Qt::TabFocusReason);
}

} // namespace ts::gui
