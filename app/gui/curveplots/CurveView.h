#pragma once

#include "app/gui/curveplots/Drawing.h"

#include <QObject>

namespace ts::gui {

/// What the plots on one axis share: the zoom and the cursor; and the run that all plots lift. No plot calls another.
class CurveView : public QObject {
    Q_OBJECT
public:
    struct OnAxis {
        /// Nothing shows all, however that grows.
        std::optional<Interval> zoom;
        std::optional<double> cursor;
    };

    const OnAxis& on(XAxis axis) const { return m_axes[static_cast<std::size_t>(axis)]; }
    void set(XAxis axis, const OnAxis& state) {
        m_axes[static_cast<std::size_t>(axis)] = state;
        emit changed();
    }

    /// The run of a sweep that stands out: the one under the pointer, or else the one that is pinned.
    std::optional<std::size_t> lifted() const { return m_hovered ? m_hovered : m_pinned; }
    const std::optional<std::size_t>& pinned() const { return m_pinned; }
    void hover(std::optional<std::size_t> run);
    /// The pointer lifts no other until it moves.
    void pin(std::optional<std::size_t> run);
    /// The pane that the user last pointed at, whose values a shared legend gives.
    std::size_t activePane() const { return m_activePane; }
    void setActivePane(std::size_t pane);

    /// Adds the zooms, the cursors and the pinned run to a page's view, or takes them from one.
    void saveTo(Json& view) const;
    void restore(const Json& view);

    /// Rising.
    const std::vector<Index>& dumpedSteps() const { return m_dumpedSteps; }
    void setDumpedSteps(std::vector<Index> steps) {
        m_dumpedSteps = std::move(steps);
        emit changed();
    }

signals:
    /// The user asks for the dumps at the cursor.
    void activated();
    void changed();

private:
    std::array<OnAxis, xAxisCount> m_axes;
    std::vector<Index> m_dumpedSteps;
    std::optional<std::size_t> m_hovered;
    std::optional<std::size_t> m_pinned;
    std::size_t m_activePane = 0;
};

} // namespace ts::gui
