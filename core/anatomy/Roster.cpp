#include "core/anatomy/Roster.h"

#include "core/compare/ComparisonOutput.h"

#include <fmt/format.h>

#include <cmath>

namespace ts {

std::string_view titleOf(Measure measure) {
    constexpr std::array<std::string_view, 4> titles{"relative error", "RMS", "max |x|", "NaN and Inf"};
    return titles[static_cast<std::size_t>(measure)];
}

std::optional<double> rmsOf(const Stats& stats) {
    return stats.finite > 0
               ? std::optional<double>(std::sqrt(stats.spread / stats.finite + stats.centre * stats.centre))
               : std::nullopt;
}

std::optional<double> Roster::figure(std::size_t row, Measure measure) const {
    if (!isAlone()) {
        const PairRow& pair = rows()[row];
        return pair.metrics && pair.metrics->finite ? std::optional(pair.diagnosedError()) : std::nullopt;
    }
    const std::optional<Stats>& stats = inspection->rows[row].stats;
    if (stats && measure == Measure::NonFinite)
        return static_cast<double>(stats->nonFinite());
    if (!stats || stats->finite == 0)
        return std::nullopt;
    return measure == Measure::Rms ? rmsOf(*stats) : stats->largestMagnitude();
}

std::string Roster::figureText(std::size_t row, Measure measure) const {
    const std::optional<double> value = figure(row, measure);
    if (!value)
        return "–";
    return measure == Measure::Error         ? percentText(*value)
           : measure == Measure::NonFinite   ? displayText(Whole{*value}, Look::Count)
           : *value >= 0.01 && *value < 1000 ? fmt::format("{:#.4g}", *value)
                                             : shortText(*value);
}

bool Roster::hasNonFinite(std::size_t row) const {
    if (isAlone())
        return inspection->rows[row].stats && inspection->rows[row].stats->nonFinite() > 0;
    return rows()[row].metrics && rows()[row].metrics->nonFiniteMismatch > 0;
}

bool Roster::isBad(std::size_t row) const {
    return isAlone() ? inspection->rows[row].problem || hasNonFinite(row) : comparison->isDifference(rows()[row]);
}

Cell Roster::word(std::size_t row) const {
    const auto said = [](std::string_view text, Tone tone) { return Cell(text).toned(tone); };
    if (isAlone()) {
        const TensorRow& tensor = inspection->rows[row];
        return tensor.problem      ? said("unread", Tone::Bad)
               : hasNonFinite(row) ? said(tensor.stats->nan > 0 ? "NaN" : "Inf", Tone::Bad)
                                   : Cell(tensor.tensor->dtypeName());
    }
    const PairRow& pair = rows()[row];
    const Tone failure = isBad(row) ? Tone::Bad : Tone::Doubtful;
    switch (pair.status) {
    case Status::Error: return said("unread", failure);
    case Status::ShapeMismatch: return said("shape", failure);
    case Status::OnlyBaseline: return said("B only", failure);
    case Status::OnlyTarget: return said("T only", failure);
    case Status::NotComputed: return said("skipped", failure);
    case Status::Pending: return said("…", Tone::Plain);
    default: break;
    }
    if (hasNonFinite(row))
        return said(pair.metrics->baselineNan != pair.metrics->targetNan ? "NaN" : "Inf", failure);
    if (pair.isFaulty())
        return said(keyOf(*pair.cause), pair.cause == Cause::Introduced ? Tone::Bad : Tone::Doubtful);
    if (isBad(row) || pair.metrics->compared == 0)
        return said(isBad(row) ? "fails" : "no values", failure);
    return said(!pair.cause ? "passes" : pair.cause == Cause::None ? "equal" : keyOf(*pair.cause), Tone::Plain);
}

std::pair<int, double> Roster::gravity(std::size_t row) const {
    const PairRow& pair = rows()[row];
    const int rank = pair.cause == Cause::Introduced                ? 5
                     : hasNonFinite(row)                            ? 4
                     : isBad(row) || pair.cause == Cause::Inherited ? 3
                     : pair.metrics                                 ? 2
                                                                    : 1;
    return {rank, figure(row, leadingMeasure()).value_or(-1)};
}

Table Roster::table() const {
    Table result = isAlone() ? tensorTable(inspection->rows) : pairTable(rows());
    const auto kept = std::make_shared<const Roster>(*this);
    result.owner = kept;
    if (isAlone()) {
        result.columns.push_back({"rms", "RMS", "The root of the mean square of the finite values", Look::Value,
                                  [kept](std::size_t row) { return Cell(kept->figure(row, Measure::Rms)); }, true});
        return result;
    }
    std::ranges::find(result.columns, "rel_diff", &Column::key)->brief = false;
    result.columns.push_back({"rel_error", "Error", "The RMS of the difference, over that of the values", Look::Percent,
                              [kept](std::size_t row) {
                                  return Cell(kept->figure(row, Measure::Error))
                                      .toned(kept->rows()[row].diverges() ? Tone::Bad : Tone::Plain);
                              },
                              true});
    result.columns.back().sortKey = [kept](std::size_t row) {
        const Metrics* metrics = kept->rows()[row].metrics.get();
        return metrics && metrics->nonFiniteMismatch + metrics->maskMismatch > 0 ? std::optional(std::nan(""))
                                                                                 : kept->figure(row, Measure::Error);
    };
    return result;
}

} // namespace ts
