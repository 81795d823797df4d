#pragma once

#include "app/gui/plots/Canvas.h"
#include "app/gui/plots/ColourScale.h"

#include <QWidget>

namespace ts::gui {

/// A horizontal colour bar with a caption. A clipped end has an arrow, and a log scale a swatch for exact zero.
class ColourBar : public Drawable {
public:
    explicit ColourBar(QWidget* parent = nullptr);

    /// Nothing draws no bar. `left` is where the plot above has its area.
    void setScale(std::optional<ColourScale> scale, const QString& caption, int left);
    const std::optional<ColourScale>& scale() const { return m_scale; }
    const QString& caption() const { return m_caption; }
    /// Label a log scale's ticks like 1e0 even where "1" is shorter.
    void setExponentTicks(bool exponents) { m_exponentTicks = exponents; }

    QSize sizeHint() const override;

    void paint(Canvas& canvas) override;

private:
    std::optional<ColourScale> m_scale;
    QString m_caption;
    int m_left = 0;
    bool m_exponentTicks = false;
};

} // namespace ts::gui
