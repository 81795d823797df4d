#pragma once

#include "app/gui/plots/RowPlot.h"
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
class RangePlot : public RowPlot {
    Q_OBJECT
public:
    using Ranges = std::shared_ptr<const std::vector<MagnitudeRange>>;

    explicit RangePlot(QWidget* parent = nullptr);

    /// `runs` are the names of one run or two. `nameOf` gives a row's name, for tooltips and copied text.
    void setRanges(Ranges ranges, DType format, QStringList runs, std::function<QString(std::size_t)> nameOf);
    /// The other rows fade.
    void setListed(const std::vector<std::size_t>& rows);

    /// Leaves a line above for the names of the zones.
    QRect area() const override { return Plot::area().adjusted(0, lineHeight(), 0, 0); }
    QString dataText() const override;

protected:
    void paintData(QPainter& painter, const Ink& ink) override;
    bool hasGrid() const override { return false; }
    std::size_t foremostOf(std::size_t first, std::size_t end) const override;
    QString toolTipAt(QPoint pixel) const override;
    int leastBarPixels() const override { return static_cast<int>(m_runs.size()); }

private:
    void paintZones(QPainter& painter, const Ink& ink) const;
    void paintBar(QPainter& painter, const Ink& ink, const MagnitudeRange& range, const QRectF& slot,
                  double fade) const;

    Ranges m_ranges = std::make_shared<std::vector<MagnitudeRange>>();
    std::vector<std::uint8_t> m_listed;
    DType m_format = DType::F16;
    /// The exponents at which the format flushes, turns normal and overflows.
    std::array<double, 3> m_limits{};
    QStringList m_runs{QString()};
};

} // namespace ts::gui
