#include "app/gui/curveplots/RunLook.h"

namespace ts::gui {
namespace {

enum DashKind : std::size_t { Solid, Dashed, Dotted, DashDot, DashDotDot, DashKindCount };

struct RunLook {
    QRgb onLight;
    QRgb onDark;
    DashKind dashes;
};

/// Each kind of dashes comes with a weak, a middling and a strong colour: about 3, 6 and 12 to 1 against the paper. The
/// first two colours are the theme's, and middling.
constexpr std::array<RunLook, 13> runLooks{{
    {0, 0, Solid},
    {0, 0, DashDotDot},
    {0x17793F, 0x4FC27D, Dashed},
    {0xE85CB0, 0xCC4A9A, Dotted},
    {0x4B1D8F, 0xE6D6FF, DashDot},
    {0x00A0B2, 0x148896, Solid},
    {0x5A3410, 0xFFE2B0, Dashed},
    {0xC8202F, 0xFF8A80, Dotted},
    {0xDD7A00, 0xB86A0A, DashDot},
    {0x26292E, 0xF2F3F5, Solid},
    {0x9980F5, 0x7F68E0, Dashed},
    {0x00474A, 0xA6F5EC, Dotted},
    {0x6B6E00, 0xAEB52E, DashDot},
}};

} // namespace

QColor curveColour(std::size_t place, const Ink& ink) {
    place %= runLooks.size();
    return place == 0   ? ink.baseline
           : place == 1 ? ink.target
                        : QColor(ink.dark ? runLooks[place].onDark : runLooks[place].onLight);
}

Dashes curveDashes(std::size_t place) {
    static const std::array<std::vector<int>, DashKindCount> lengths{
        {{100, 0}, {9, 4}, {3, 3}, {13, 3, 3, 3}, {9, 3, 2, 3, 2, 3}}};
    return lengths[(runLooks[place % runLooks.size()].dashes + place / runLooks.size()) % DashKindCount];
}

QColor shadeOf(const QColor& colour, std::size_t variant, const Ink& ink) {
    return blend(ink.paper, colour, std::max(std::pow(0.55, variant), 0.2));
}

} // namespace ts::gui
