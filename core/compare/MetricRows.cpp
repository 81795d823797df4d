#include "core/compare/MetricRows.h"

#include "core/compare/MetricStorage.h"

#include <algorithm>

namespace ts {
namespace {

double relDiffOf(Wide differenceSquares, Wide valueSquares) {
    return differenceSquares == 0 ? 0 : std::min(static_cast<double>(differenceSquares / valueSquares), 2.0);
}

double cosineOf(const DiffSums& sums) {
    if (sums.sumDD == 0 || sums.sumXX == 0 || sums.sumYY == 0)
        return sums.sumDD == 0 ? 1 : 0;
    const Wide normX = std::sqrt(sums.sumXX);
    const Wide normY = std::sqrt(sums.sumYY);
    // Near 1 the rounding of the sums would swamp 1 - cosine; the sum of d² holds it without cancelling.
    const Wide cosine =
        sums.sumDD < sums.sumXX / 100
            ? 1 - std::max<Wide>(sums.sumDD - (normX - normY) * (normX - normY), 0) / (2 * normX * normY)
            : sums.sumXY / (normX * normY);
    return std::clamp(static_cast<double>(cosine), -1.0, 1.0);
}

metric::PerToken perTokenOf(const Metric::Pass& pass) {
    if (!pass.hasTokens)
        return std::nullopt;
    metric::PerToken::value_type tokens(pass.sums.tokens.size());
    for (std::size_t i = 0; i < tokens.size(); ++i)
        if (const auto& sums = pass.sums.tokens[i]; sums.compared > 0)
            tokens[i] = relDiffOf(sums.differenceSquares, sums.valueSquares);
    return tokens;
}

std::vector<Coordinate> nonFiniteCoordinatesOf(const Metric::Pass& pass) {
    std::vector<Coordinate> coordinates;
    coordinates.reserve(pass.sums.firstNonFiniteMismatches.size());
    for (const Index position : pass.sums.firstNonFiniteMismatches)
        coordinates.push_back(coordinateOf(position, pass.shape));
    return coordinates;
}

metric::Percentiles percentilesOf(const Metric::Pass& pass) {
    metric::Percentiles values{};
    std::ranges::copy(pass.sums.histogram.percentiles(Differences::percents), values.begin());
    return values;
}

Metric percentile(std::size_t at) {
    const std::string percent = std::to_string(Differences::percents[at]);
    return {"abs_diff_p" + percent,
            Metric::Group::Details,
            {true, [at](const Metrics& metrics) { return metrics.finite->percentiles[at]; }},
            "p" + percent,
            "Percentile " + percent + " of |target − baseline|, within 1%",
            Look::Error};
}

} // namespace

const std::vector<Metric>& allMetrics() {
    using enum Metric::Group;
    using metric::kept;
    using D = Differences;
    using P = const Metric::Pass&;
    constexpr bool brief = true;
    constexpr bool lowIsWorse = true;
    const auto count = [](const char* key, Metric::Figure figure, const char* title, const char* help,
                          std::optional<Reason> failsFor = {}) {
        return Metric{key,    Counts,      std::move(figure),
                      title,  help,        Look::Count,
                      !brief, !lowIsWorse, failsFor ? std::vector{*failsFor, Reason::Unequal} : std::vector<Reason>()};
    };
    const auto leftOut = [](const char* key, Metric::Figure figure, const char* title, const char* help,
                            std::vector<Reason> failsFor = {}) {
        return Metric{key,    LeftOut,     std::move(figure),  title, help, Look::Count,
                      !brief, !lowIsWorse, std::move(failsFor)};
    };
    static const std::vector<Metric> rows{
        {"rel_diff",
         Lead,
         kept(&D::relDiff, [](P p) { return relDiffOf(p.sums.sumDD, p.sums.sumXX + p.sums.sumYY); }),
         "Rel diff",
         "Σd² / Σ(x² + y²): about half the squared relative error",
         Look::Error,
         brief,
         !lowIsWorse,
         {Reason::Threshold, Reason::Rule}},
        {"max_abs_diff", Errors, kept(&D::maxAbs, &DiffSums::maxD), "Max abs", "The largest |target − baseline|",
         Look::Error, brief},
        {"mean_abs_diff", Errors, kept(&D::meanAbs, [](P p) { return p.sums.sumD / p.sums.compared; }), "Mean abs",
         "The mean |target − baseline|", Look::Error, brief},
        {"rmse", Errors, kept(&D::rmse, [](P p) { return std::sqrt(p.sums.sumDD / p.sums.compared); }), "RMSE",
         "The root of the mean squared difference", Look::Error},
        {"cosine", Errors, kept(&D::cosine, [](P p) { return cosineOf(p.sums); }), "Cosine",
         "The cosine of the angle between the two", Look::Ratio, brief, lowIsWorse},
        {"sqnr_db", Errors,
         kept(&D::sqnrDb,
              [](P p) { return p.sums.sumDD == 0 ? infinity : 10 * std::log10(p.sums.sumXX / p.sums.sumDD); }),
         "SQNR (dB)", "10 log₁₀(Σx² / Σd²)", Look::Level, !brief, lowIsWorse},
        {"max_ulp", Errors,
         kept(&D::maxUlp, [](P p) { return p.ulpType ? std::optional(p.sums.maxUlp) : std::nullopt; }), "Max ULP",
         "The most steps of the narrower dtype between two values", Look::Count},

        count("compared", kept(&Metrics::compared, &DiffSums::compared), "Compared",
              "Positions where both are finite, and that are not left out"),
        count("mismatched",
              kept(&Metrics::mismatched, [](P p) { return p.sums.beyondTolerance + p.sums.nonFiniteMismatch; }),
              "Mismatched", "Elements that torch.testing.assert_close would count", Reason::Tolerance),
        count("nonfinite_mismatch", kept(&Metrics::nonFiniteMismatch, &DiffSums::nonFiniteMismatch),
              "Non-finite mismatch", "Positions where NaN or infinity differs", Reason::NonFinite),
        count("nonfinite_equal", kept(&Metrics::nonFiniteEqual, &DiffSums::nonFiniteEqual), "Non-finite equal",
              "Positions with NaN, or the same infinity, on both sides"),
        count("baseline_nan", kept(&Metrics::baselineNan, &DiffSums::baselineNan), "Baseline NaN",
              "NaNs in the baseline", Reason::NonFinite),
        count("baseline_inf", kept(&Metrics::baselineInf, &DiffSums::baselineInf), "Baseline Inf",
              "Infinities in the baseline", Reason::NonFinite),
        count("target_nan", kept(&Metrics::targetNan, &DiffSums::targetNan), "Target NaN", "NaNs in the target",
              Reason::NonFinite),
        count("target_inf", kept(&Metrics::targetInf, &DiffSums::targetInf), "Target Inf", "Infinities in the target",
              Reason::NonFinite),

        {"max_diff_coord", Details,
         kept(&D::maxCoordinate, [](P p) { return coordinateOf(p.sums.maxPosition, p.shape); }), "Max at",
         "The first position of the largest difference"},
        {"baseline_at_max", Details, kept(&D::baselineAtMax, &DiffSums::xAtMax), "Baseline there",
         "The baseline at the largest difference", Look::Value},
        {"target_at_max", Details, kept(&D::targetAtMax, &DiffSums::yAtMax), "Target there",
         "The target at the largest difference", Look::Value},
        percentile(0),
        percentile(1),
        percentile(2),
        percentile(3),
        percentile(4),
        {"ulp_dtype", Details, kept(&Metrics::ulpType, [](P p) { return p.ulpType; }), "ULP dtype",
         "The dtype that ULPs are counted in"},

        leftOut("masked", kept(&Metrics::masked, [](P p) { return p.sums.masks.onBothSides; }), "Masked",
                "Positions with a mask value on both sides, which are left out"),
        leftOut("mask_mismatch", kept(&Metrics::maskMismatch, [](P p) { return p.sums.masks.onOneSide; }),
                "Mask mismatch", "Positions with a mask value on one side only", {Reason::Mask}),
        leftOut("padded", kept(&Metrics::padded, [](P p) { return p.padded; }), "Padded",
                "Elements of padded tokens, which are left out"),
        leftOut("padded_nonfinite",
                kept(&Metrics::paddedNonFinite, [](P p) { return p.padded > 0 ? p.sums.nonFiniteInGaps : 0; }),
                "Padded non-finite", "Of those, the ones with NaN or infinity on one side only"),
        {"abs_diff_percentiles", NoColumn, kept(&D::percentiles, percentilesOf)},
        {"nonfinite_coords", NoColumn, kept(&Metrics::nonFiniteCoordinates, nonFiniteCoordinatesOf)},
        {"per_token_rel_diff", NoColumn, kept(&Metrics::perToken, perTokenOf)},
    };
    return rows;
}

} // namespace ts
