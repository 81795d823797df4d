#pragma once

#include "app/gui/curveplots/Drawing.h"

#include <QObject>

namespace ts::gui {

/// What the plots on one axis share: the zoom and the cursor. No plot calls another.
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
};

} // namespace ts::gui
