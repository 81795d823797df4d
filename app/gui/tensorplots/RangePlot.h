#pragma once

#include "app/gui/plots/Plot.h"
#include "core/compute/Forecast.h"

namespace ts::gui {

/// The magnitudes of one tensor in the two runs.
struct MagnitudeRange {
    /// Decimal exponents; empty if there is no magnitude above zero.
    struct Span {
        float low = std::numeric_limits<float>::infinity();
        float high = -std::numeric_limits<float>::infinity();

        void include(const Span& other) {
            low = std::min(low, other.low);
            high = std::max(high, other.high);
        }
    };

    std::array<Span, 2> runs;
    bool nonFinite = false;
};

/// A bar for each tensor, from top to bottom in execution order, over the zones of a format's range. Rows thinner than
/// a pixel fold into their union.
class RangePlot : public Plot {
    Q_OBJECT
public:
    using Ranges = std::shared_ptr<const std::vector<MagnitudeRange>>;

    explicit RangePlot(QWidget* parent = nullptr);

    /// `nameOf` gives a row's name, for tooltips and copied text.
    void setRanges(Ranges ranges, DType format, bool twoRuns, std::function<QString(std::size_t)> nameOf);
    /// The other rows fade.
    void setListed(const std::vector<std::size_t>& rows);
    void setSelected(std::optional<std::size_t> row);

    /// Leaves a line above for the names of the zones.
    QRect area() const override { return Plot::area().adjusted(0, lineHeight(), 0, 0); }
    QString dataText() const override;
    void fit() override;

signals:
    void rowClicked(std::size_t row);

protected:
    void paintData(QPainter& painter, const Ink& ink) override;
    void zoomAbout(QPointF point, double factor) override;
    bool hasGrid() const override { return false; }
    bool event(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    Interval allRows() const { return {0, static_cast<double>(std::max<std::size_t>(m_ranges->size(), 1))}; }
    std::size_t rowsPerBar() const;
    /// Of the rows that share the bar there, the one that stands out most.
    std::optional<std::size_t> rowAt(QPointF pixel) const;
    void paintZones(QPainter& painter, const Ink& ink) const;
    void paintBar(QPainter& painter, const Ink& ink, const MagnitudeRange& range, const QRectF& slot,
                  double fade) const;

    Ranges m_ranges = std::make_shared<std::vector<MagnitudeRange>>();
    std::vector<std::uint8_t> m_listed;
    std::function<QString(std::size_t)> m_nameOf;
    DType m_format = DType::F16;
    /// The exponents at which the format flushes, turns normal and overflows.
    std::array<double, 3> m_limits{};
    bool m_twoRuns = false;
    std::optional<std::size_t> m_selected;
    std::optional<std::pair<QPointF, Interval>> m_press;
    bool m_panned = false;
};

} // namespace ts::gui
