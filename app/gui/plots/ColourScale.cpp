#include "app/gui/plots/ColourScale.h"

#include "app/gui/plots/Ink.h"

namespace ts::gui {
namespace {

/// Evenly spaced colours, between which a ramp is interpolated.
std::vector<QRgb> stopsOf(Ramp ramp) {
    switch (ramp) {
    case Ramp::Viridis:
        return {0x440154, 0x482475, 0x414487, 0x355F8D, 0x2A788E, 0x21918C,
                0x22A884, 0x44BF70, 0x7AD151, 0xBDDF26, 0xFDE725};
    case Ramp::Cividis:
        return {0x00224E, 0x123570, 0x3B496C, 0x575D6D, 0x707173, 0x8A8678, 0xA59C74, 0xC3B369, 0xE1CC55, 0xFEE838};
    case Ramp::Causes: return {0xEEF0F2, 0xC4CAD2, 0x9CC3E6, 0x7FC29B, 0xA98BDD, 0xE39A1B, 0x9E0F0F};
    case Ramp::Grey: return {0x101010, 0xF4F4F4};
    case Ramp::Hot: return {0x000000, 0xFF0000, 0xFFFF00, 0xFFFFFF};
    case Ramp::Diverging:
        return {0x0A3163, 0x1C5FA5, 0x4393C9, 0x8FC1E3, 0xFAFAFA, 0xFDC180, 0xEE9330, 0xC2640A, 0x7A3A05};
    case Ramp::DivergingOnDark:
        return {0xCDE7FF, 0x86C1F7, 0x4796E0, 0x2764A6, 0x1B1E24, 0x9C5813, 0xDB8527, 0xF8B266, 0xFFE2BD};
    }
    return {};
}

} // namespace

Colourer::Colourer(const ColourScale& scale)
    : m_log(scale.log), m_knee(scale.knee), m_low(placeOf(scale.range.low)),
      m_length(placeOf(scale.range.high) - m_low), m_zero(ColourScale::zeroColour),
      m_clipped(scale.marksClipped ? std::optional(scale.clipColour()) : std::nullopt) {
    const std::vector<QRgb> stops = stopsOf(scale.ramp);
    for (std::size_t i = 0; i < m_table.size(); ++i) {
        const double place = static_cast<double>(i * (stops.size() - 1)) / static_cast<double>(m_table.size() - 1);
        const std::size_t stop = std::min(static_cast<std::size_t>(place), stops.size() - 2);
        m_table[i] = blend(stops[stop], stops[stop + 1], place - static_cast<double>(stop)).rgb();
    }
    if (!scale.marksZero)
        m_zero = m_table.front();
}

} // namespace ts::gui
