#pragma once

#include "app/gui/plots/Axis.h"

#include <QRgb>

namespace ts::gui {

enum class Ramp {
    Viridis,
    Cividis,
    Grey,
    Hot,
    Diverging,       ///< blue, white, orange
    DivergingOnDark, ///< the same with a dark middle, so that zero does not glare
};

/// The colours of values. Non-finite ones have their own, which no ramp comes near.
struct ColourScale {
    static constexpr QRgb nanColour = 0xFFFF00FF;
    static constexpr QRgb positiveInfColour = 0xFFFF0000;
    static constexpr QRgb negativeInfColour = 0xFF00FFFF;
    static constexpr QRgb leftOutColour = 0xFF8C8F94;
    static constexpr QRgb zeroColour = 0xFFD9CDB8;

    Ramp ramp = Ramp::Viridis;
    /// On a log scale, magnitudes above zero.
    Interval range{0, 1};
    bool log = false;
    /// On a log scale, exact zero has zeroColour; without this it has the lowest colour.
    bool marksZero = true;
    /// Some values lie beyond that end.
    bool clipsLow = false;
    bool clipsHigh = false;

    Axis axis() const { return {.range = range, .scale = log ? Axis::Scale::Log : Axis::Scale::Linear}; }
    bool operator==(const ColourScale&) const = default;
};

/// A ColourScale made ready for many look-ups.
class Colourer {
public:
    explicit Colourer(const ColourScale& scale);

    QRgb atFraction(double fraction) const {
        return m_table[fraction > 0 ? (static_cast<std::size_t>(std::min(fraction, 1.0) * 508) + 1) / 2 : 0];
    }

    QRgb operator()(double value) const {
        if (!std::isfinite(value))
            return std::isnan(value) ? ColourScale::nanColour
                   : value > 0       ? ColourScale::positiveInfColour
                                     : ColourScale::negativeInfColour;
        if (m_log && value == 0)
            return m_zero;
        return atFraction(((m_log ? std::log2(std::abs(value)) : value / 2) - m_low) / m_length);
    }

private:
    /// An odd count, so that the middle of a diverging ramp is an entry.
    std::array<QRgb, 255> m_table{};
    bool m_log;
    double m_low;
    double m_length;
    QRgb m_zero;
};

} // namespace ts::gui
