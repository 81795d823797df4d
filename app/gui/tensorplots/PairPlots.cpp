#include "app/gui/tensorplots/PairPlots.h"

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
    if (!isAlone && std::ranges::any_of(bars, [](const StripBar& bar) { return !bar.pen && !std::isnan(bar.value); }))
        legend.push_back({Mark::Square, QObject::tr("no fault"), &Ink::faint});
    if (std::ranges::any_of(bars, [](const StripBar& bar) { return !std::isnan(bar.reference); }))
        legend.push_back({Mark::Line, QObject::tr("known good"), &Ink::baseline});
    return legend;
}

/// Each row's figure in the known-good run; NaN where it has none.
std::vector<double> knownGoodFigures(const std::vector<PairRow>& rows, std::string_view key) {
    const auto sound = std::make_shared<Comparison>();
    for (const PairRow& row : rows)
        if (row.knownGood)
            sound->rows.push_back(*row.knownGood);
    const Table table = Roster{sound}.table();
    const auto column = std::ranges::find(table.columns, key, &Column::key);
    std::vector<double> figures(rows.size(), std::nan(""));
    for (std::size_t row = 0, at = 0; column != table.columns.end() && row < rows.size(); ++row)
        if (rows[row].knownGood)
            figures[row] = column->cell(at++).number().value_or(std::nan(""));
    return figures;
}

/// The two sides of a comparable row; or, given the preview of a saved one, what that has of them.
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
            .omission = {.maskBelow = row.omission().isActive() ? -infinity : noMasks},
            .isPreview = true};
}

} // namespace

Subject loneSubject(const TensorPtr& tensor, bool isTarget) try {
    return {.first = tensor, .firstIsTarget = isTarget, .omission = withMaskedEntries({}, tensor.get(), nullptr)};
} catch (const Error& error) {
    return {.note = QObject::tr("Could not be read: %1").arg(shown(error.problem().cause))};
}

Subject rowSubject(const Roster& roster, const AnatomyPtr& anatomy, std::size_t at, const results::SavedResult* saved,
                   bool prefersTarget) {
    const PairRow& row = roster.rows()[at];
    if (saved)
        return pairSubject(row, &saved->previews[at]);
    const bool showsTarget = !row.baseline || (row.target && prefersTarget);
    Subject subject = row.isComparable() ? pairSubject(row, nullptr)
                                         : loneSubject(showsTarget ? row.target : row.baseline, showsTarget);
    if (row.isUnmatched() && !roster.isAlone() && subject.first)
        subject.note = showsTarget ? QObject::tr("The baseline has no tensor to pair with this one")
                                   : QObject::tr("The target has no tensor to pair with this one");
    else if (!row.isUnmatched() && !row.isComparable() && subject.note.isEmpty())
        subject.note = row.problem ? QObject::tr("Could not be read: %1").arg(shown(row.problem->cause))
                                   : QObject::tr("The shapes differ, so nothing is subtracted");
    subject.hasOwnError = row.cause == Cause::Introduced;
    subject.tokensAlong = [anatomy, row](const Slice& slice, int axis) {
        return shown(anatomy->tokens.labelsAlong(row, slice.shape, axis, slice.indices));
    };
    return subject;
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

std::vector<StripBar> stripBars(const Roster& roster, const Column& column) {
    const std::vector<double> references = knownGoodFigures(roster.rows(), column.key);
    std::vector<StripBar> bars(roster.rows().size());
    for (std::size_t at = 0; at < bars.size(); ++at) {
        const PairRow& row = roster.rows()[at];
        const bool bad = roster.isBad(at);
        bars[at] = {column.cell(at).number().value_or(std::nan("")),
                    bad,
                    bad && (roster.hasNonFinite(at) || (row.metrics && row.metrics->maskMismatch > 0)),
                    false,
                    causePen(row, bad),
                    references[at]};
    }
    return bars;
}

void showBars(ErrorStrip& strip, std::vector<StripBar> bars, const Roster& roster, const Column& column) {
    const bool isError = column.look == Look::Percent;
    const std::optional<double> threshold =
        roster.isAlone() ? std::nullopt : roster.comparison->options.criteria.threshold;
    strip.setLegend(legendOf(bars, roster.isAlone()));
    strip.setTitle((roster.isAlone() ? QObject::tr("%1 of each tensor, by its number in the dump (log)")
                                     : QObject::tr("%1 of each pair, by its number in execution order (log)"))
                       .arg(isError ? QObject::tr("Relative error") : shown(column.title)));
    strip.setPercent(isError);
    strip.setBars(std::move(bars), [roster](std::size_t row) { return shown(roster.rows()[row].label()); });
    strip.setTolerance(threshold && isError       ? std::optional(std::sqrt(2 * *threshold))
                       : column.key == "rel_diff" ? threshold
                                                  : std::nullopt);
}

} // namespace ts::gui
