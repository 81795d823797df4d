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
    Causes,          ///< seven steps, from a pair that is equal to one that introduces an error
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
    /// The cells beyond such an end have clipColour(), and not that of the end.
    bool marksClipped = false;
    /// Above 0, the scale is a signed logarithm that is linear within this of zero.
    double knee = 0;
    bool isPercent = false;

    Axis axis() const {
        return {.range = range,
                .scale = log        ? Axis::Scale::Log
                         : knee > 0 ? Axis::Scale::SignedLog
                                    : Axis::Scale::Linear,
                .isPercent = isPercent,
                .knee = knee};
    }
    QRgb clipColour() const {
        return ramp == Ramp::Diverging ? 0xFF000000 : ramp == Ramp::DivergingOnDark ? 0xFF7CFF6B : 0xFFFF7A1A;
    }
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
        const double fraction = (placeOf(value) - m_low) / m_length;
        return m_clipped && (fraction > 1 || fraction < 0) ? *m_clipped : atFraction(fraction);
    }

private:
    double placeOf(double value) const {
        return m_log ? std::log2(std::abs(value)) : m_knee > 0 ? signedLog(value, m_knee) : value / 2;
    }

    /// An odd count, so that the middle of a diverging ramp is an entry.
    std::array<QRgb, 255> m_table{};
    bool m_log;
    double m_knee;
    double m_low;
    double m_length;
    QRgb m_zero;
    std::optional<QRgb> m_clipped;
};

} // namespace ts::gui
