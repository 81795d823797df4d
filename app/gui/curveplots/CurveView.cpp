#include "app/gui/curveplots/CurveView.h"

#include "core/investigation/ViewJson.h"

namespace ts::gui {

void CurveView::hover(std::optional<std::size_t> run) {
    if (std::exchange(m_hovered, run) != run)
        emit changed();
}

void CurveView::pin(std::optional<std::size_t> run) {
    m_pinned = run;
    m_hovered.reset();
    emit changed();
}

void CurveView::setActivePane(std::size_t pane) {
    if (std::exchange(m_activePane, pane) != pane)
        emit changed();
}

void CurveView::saveTo(Json& view) const {
    Json axes = Json::list();
    for (const auto& [zoom, cursor] : m_axes)
        axes.append(Json::object({{"zoom", toJson(zoom)}, {"cursor", cursor}}));
    view.set("axes", std::move(axes));
    if (m_pinned)
        view.set("lifted", *m_pinned);
}

void CurveView::restore(const Json& view) {
    for (std::size_t axis = 0; axis < xAxisCount; ++axis) {
        const Json& saved = view["axes"][axis];
        const std::optional<double> cursor = saved["cursor"].asNumber();
        m_axes[axis] = {intervalIn(saved["zoom"]), cursor && std::isfinite(*cursor) ? cursor : std::nullopt};
    }
    const std::optional<Index> run = view["lifted"].asInteger();
    pin(run >= 0 ? std::optional(static_cast<std::size_t>(*run)) : std::nullopt);
}

} // namespace ts::gui
