// A curve plot's own legend.
#include "app/gui/curveplots/CurvePlot.h"

#include "app/gui/curveplots/RunLegend.h"
#include "app/gui/curveplots/RunLook.h"

#include <set>

namespace ts::gui {

std::vector<LegendEntry> CurvePlot::lineEntries() const {
    const Ink ink(palette());
    const std::optional<double>& cursor = m_view.on(pane().axis).cursor;
    std::vector<LegendEntry> entries;
    std::set<std::pair<std::size_t, std::string>> shades;
    for (const Drawing::Trace& trace : pane().traces) {
        shades.emplace(trace.curve.variant, trace.curve.series->name);
        if (trace.curve.label.empty() || trace.curve.style == logs::Curve::Style::Label ||
            (m_sharesLegend && m_lifted != trace.curve.run))
            continue;
        QString text = fontMetrics().elidedText(shown(trace.curve.label), Qt::ElideMiddle, lineHeight() * 16);
        if (trace.line.x().empty())
            text += tr("  (has no %1)").arg(axisName(pane().axis).section(' ', 0, 0));
        else if (const std::optional<std::size_t> point = cursor ? trace.line.nearest(*cursor) : std::nullopt;
                 point && m_sharesLegend)
            text += "  " + evenNumber(trace.leadingLine(false).y()[*point]);
        else if (point)
            text += "  " + shortNumber(trace.line.y()[*point], 6) +
                    (trace.smoothed ? tr(" (smoothed %1)").arg(shortNumber(trace.smoothed->y()[*point])) : QString());
        entries.push_back({trace.curve.style == logs::Curve::Style::DottedCrosses ? Mark::DashedLine : Mark::Line, text,
                           &Ink::text, colourOf(trace, ink),
                           m_drawing->isSweep && !m_sharesLegend ? curveDashes(trace.colour) : Dashes()});
    }
    if (m_sharesLegend && entries.empty() && shades.rbegin()->first > 0)
        for (const auto& [variant, name] : shades)
            entries.push_back({Mark::Line, shown(name), &Ink::text, shadeOf(ink.text, variant, ink)});
    return entries;
}

std::vector<LegendEntry> CurvePlot::markEntries() const {
    using Kind = logs::Event::Kind;
    const std::array<std::pair<std::optional<Kind>, LegendEntry>, 5> marks{
        {{Kind::Spike, {Mark::Diamond, tr("spike")}},
         {Kind::Restart, {Mark::Rule, tr("restart"), &Ink::faint}},
         {Kind::NonFinite, {Mark::Nan, tr("NaN or Inf")}},
         {Kind::Zero, {Mark::Square, tr("falls to 0"), &Ink::bad}},
         {std::nullopt, {Mark::Rule, tr("divergence"), &Ink::bad}}}};
    const auto hasMark = [this](const auto& test) {
        return std::ranges::any_of(pane().traces,
                                   [&](const Drawing::Trace& trace) { return std::ranges::any_of(trace.marks, test); });
    };
    std::vector<LegendEntry> entries;
    if (pools() && !m_sharesLegend)
        entries.push_back({Mark::Square, tr("range about the mean"), &Ink::grid});
    if (showsDumps())
        entries.push_back({Mark::Square, tr("dump"), &Ink::accent});
    for (const auto& mark : marks)
        if (hasMark([&](const Drawing::Mark& each) { return each.kind == mark.first; }))
            entries.push_back(mark.second);
    if (hasMark(&Drawing::Mark::isDropped))
        entries.push_back({Mark::Ring, tr("dropped by a restart")});
    return entries;
}

void CurvePlot::showLegend() {
    std::vector<LegendEntry> legend = lineEntries();
    if (m_sharesLegend ? !m_lifted : !legend.empty() || showsDumps())
        std::ranges::copy(markEntries(), std::back_inserter(legend));
    // A long legend gets rows of its own, where it covers no line.
    const QFontMetrics small(smallFont());
    int widest = 1;
    for (const LegendEntry& entry : legend)
        widest = std::max(widest, entry.markWidth(small.height()) + small.horizontalAdvance(entry.text) + 10);
    const Index rows = std::min<Index>(divideUp(std::ssize(legend), std::max(area().width() / widest, 1)),
                                       height() / 3 / small.height());
    setLegendRows(m_drawing->isSweep && !m_sharesLegend ? static_cast<int>(rows) : 0);
    setLegend(std::move(legend));
}

} // namespace ts::gui
