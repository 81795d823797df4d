#include "app/gui/tensorplots/PairPlots.h"

#include "core/compare/ComparisonOutput.h"
#include "core/tensor/Assembled.h"

namespace ts::gui {
namespace {

/// Null for the plain colour.
Pen causePen(const PairRow& row, bool isBad) {
    switch (row.cause.value_or(Cause::None)) {
    case Cause::Introduced: return &Ink::bad;
    case Cause::Inherited: return &Ink::doubtful;
    case Cause::Accumulated: return &Ink::accent;
    case Cause::Layout: return &Ink::good;
    default: return isBad ? &Ink::text : nullptr;
    }
}

std::vector<LegendEntry> legendOf(const std::vector<StripBar>& bars, bool isAlone) {
    std::vector<LegendEntry> legend;
    if (std::ranges::count(bars, true, &StripBar::nonFinite) > 0)
        legend.push_back({Mark::Nan, isAlone ? QObject::tr("NaN or Inf") : QObject::tr("NaN, Inf or mask")});
    for (const auto& [pen, name] : {std::pair(&Ink::bad, "introduced"),
                                    {&Ink::doubtful, "inherited"},
                                    {&Ink::accent, "accumulated"},
                                    {&Ink::good, "layout"},
                                    {&Ink::text, "failed"}})
        if (!isAlone && std::ranges::count(bars, pen, &StripBar::pen) > 0)
            legend.push_back({Mark::Square, QObject::tr(name), pen});
    if (std::ranges::any_of(bars, [](const StripBar& bar) { return !std::isnan(bar.reference); }))
        legend.push_back({Mark::Line, QObject::tr("known good"), &Ink::baseline});
    return legend;
}

/// Each row's figure in the known-good run; NaN where it has none.
std::vector<double> knownGoodFigures(const std::vector<PairRow>& rows, std::string_view key) {
    std::vector<PairRow> sound;
    for (const PairRow& row : rows)
        if (row.knownGood)
            sound.push_back(*row.knownGood);
    const Table table = pairTable(sound);
    const auto column = std::ranges::find(table.columns, key, &Column::key);
    std::vector<double> figures(rows.size(), std::nan(""));
    for (std::size_t row = 0, at = 0; column != table.columns.end() && row < rows.size(); ++row)
        if (rows[row].knownGood)
            figures[row] = column->cell(at++).number().value_or(std::nan(""));
    return figures;
}

} // namespace

Subject pairSubject(const PairRow& row, const results::Preview* preview) {
    if (!preview)
        return {.first = reshaped(row.baseline, row.target->shape()), .second = row.target, .omission = row.omission()};
    const TensorPtr& both = preview->heatmaps;
    if (!both)
        return {.note = QObject::tr(
                    "A saved result has the heatmaps of failing pairs only. Open the dumps to see this one.")};
    const Shape plane(both->shape().begin() + 1, both->shape().end());
    // Its cells that are left out are blanks, which a scan heeds under any omission.
    return {.first = reshaped(narrowed(both, 0, 0, 1), plane),
            .second = reshaped(narrowed(both, 0, 1, 1), plane),
            .omission = {.maskBelow = row.omission().isActive() ? -infinity : noMasks}};
}

std::optional<Coordinate> worstCoordinate(const PairRow& row) {
    if (row.metrics && row.metrics->nonFiniteMismatch > 0)
        return row.metrics->nonFiniteCoordinates.front();
    if (row.metrics && row.metrics->maskMismatch > 0)
        return coordinateOf(row.metrics->firstMaskMismatch, row.target->shape());
    return row.metrics && row.metrics->finite ? std::optional(row.metrics->finite->maxCoordinate) : std::nullopt;
}

std::vector<CellRect> outlinesOf(const PairRow& row, const Slice& slice) {
    std::vector<CellRect> outlines;
    for (const Hint& hint : row.hints)
        for (const Box& place : hint.places)
            if (const auto cells = slice.shape == row.target->shape() ? slice.cellsOf(place) : std::nullopt)
                outlines.push_back(*cells);
    return outlines;
}

std::vector<StripBar> stripBars(const Comparison& comparison, const Column& column) {
    const std::vector<double> references = knownGoodFigures(comparison.rows, column.key);
    std::vector<StripBar> bars(comparison.rows.size());
    for (std::size_t at = 0; at < bars.size(); ++at) {
        const PairRow& row = comparison.rows[at];
        const bool bad = comparison.isDifference(row);
        bars[at] = {column.cell(at).number().value_or(std::nan("")), bad,
                    bad && row.metrics && row.metrics->nonFiniteMismatch + row.metrics->maskMismatch > 0, false,
                    causePen(row, bad)};
        bars[at].reference = references[at];
    }
    return bars;
}

void showBars(ErrorStrip& strip, std::vector<StripBar> bars, const QString& figure, bool isAlone,
              std::function<QString(std::size_t)> nameOf) {
    strip.setLegend(legendOf(bars, isAlone));
    strip.setTitle(QObject::tr("%1 (log)").arg(figure));
    strip.setAxisLabels(QObject::tr("# in execution order"), {});
    strip.setBars(std::move(bars), std::move(nameOf));
}

} // namespace ts::gui
