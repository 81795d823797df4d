#pragma once

#include "app/gui/curves/Drawing.h"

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

signals:
    void changed();

private:
    std::array<OnAxis, xAxisCount> m_axes;
};

} // namespace ts::gui
