// Errors too small to see in any one value, which show because they lean one way. Rounding to nearest does not.
#include "core/diagnosis/Detectors.h"

#include <fmt/format.h>

#include <algorithm>

namespace ts::detect {
namespace {

using Block = Evidence::Block;

struct Ratios {
    double count = 0;
    double sum = 0;
    double squares = 0;

    void operator+=(const Ratios& more) { *this = {count + more.count, sum + more.sum, squares + more.squares}; }
    /// The part of the mean that chance does not explain: noise passes four standard errors once in 16,000 times.
    double sureMean() const {
        if (count < 32)
            return 0;
        const double mean = sum / count;
        const double chance = 4 * std::sqrt(std::max(squares / count - mean * mean, 0.0) / count);
        return std::copysign(std::max(std::abs(mean) - chance, 0.0), mean);
    }
};

struct LeanSums {
    Ratios positive;
    Ratios negative;
    /// Of each row's factor less 1, and of that factor's variance.
    Ratios factors;
    double variances = 0;

    void addRow(std::span<const double> x, std::span<const double> y, double smallest) {
        double meanSquare = 0;
        for (const double value : x)
            meanSquare += value * value / static_cast<double>(x.size());
        if (!std::isnormal(meanSquare))
            return;
        // Each value has about one vote in its row's factor, so that a huge one cannot set it by its own rounding.
        double votes = 0;
        double shares = 0;
        std::array<double, 3> scatter{};
        for (std::size_t i = 0; i < x.size(); ++i) {
            const double weight = x[i] / (x[i] * x[i] + meanSquare / 16);
            const double vote = weight * x[i];
            const double share = weight * (y[i] - x[i]);
            votes += vote;
            shares += share;
            scatter = {scatter[0] + share * share, scatter[1] + share * vote, scatter[2] + vote * vote};
            if (x[i] * x[i] > smallest * smallest * meanSquare) {
                const double ratio = std::clamp((y[i] - x[i]) / x[i], -0x1p-5, 0x1p-5);
                (x[i] > 0 ? positive : negative) += {1, ratio, ratio * ratio};
            }
        }
        if (votes < 16)
            return;
        const double factor = shares / votes;
        factors += {1, factor, factor * factor};
        variances += (scatter[0] - 2 * factor * scatter[1] + factor * factor * scatter[2]) / (votes * votes);
    }
    void operator+=(const LeanSums& more) {
        positive += more.positive;
        negative += more.negative;
        factors += more.factors;
        variances += more.variances;
    }
};

} // namespace

Lean leanOf(const Evidence& evidence, double smallest) {
    // Rows that are too short to have a factor are joined, and those too long for a block are cut.
    const Index width = evidence.columns() < 32 ? std::min<Index>(evidence.count(), 1024)
                                                : std::min(evidence.columns(), Evidence::longestAxis);
    const auto sumUp = [&](const Block& block) {
        LeanSums sums;
        for (Index first = 0; first < block.size(); first += width) {
            const Index length = std::min(width, block.size() - first);
            sums.addRow(block.x.subspan(first, length), block.y.subspan(first, length), smallest);
        }
        return sums;
    };
    LeanSums total;
    evidence.sweep(width, sumUp, [&](const LeanSums& part) { total += part; });
    // Noise alone gives factors whose squares sum to their variances, give or take 4 √(2 / rows) of that.
    const double rows = total.factors.count;
    const double chance = rows > 0 ? total.variances * (1 + 4 * std::sqrt(2 / rows)) : 0;
    const bool hasRows = width == evidence.columns() && rows > 1 && total.factors.squares > chance;
    return {.positive = total.positive.sureMean(),
            .negative = total.negative.sureMean(),
            .rows = hasRows ? std::sqrt((total.factors.squares - chance) / rows) : 0};
}

std::optional<Hint> leaning(const Lean& lean, double meanLimit, double rowLimit) {
    const double mean = std::abs(lean.positive) > std::abs(lean.negative) ? lean.positive : lean.negative;
    const bool isOfBothSigns = 2 * lean.positive * lean.negative > mean * mean;
    if (std::abs(mean) > meanLimit && (lean.rows <= rowLimit || lean.rows < 1.5 * std::abs(mean))) {
        const std::string_view sign = isOfBothSigns ? "both" : mean == lean.positive ? "positive" : "negative";
        return Hint{HintKind::Lean,
                    fmt::format("The {}values are on average {:.2g}% too {} zero. Check {}.",
                                isOfBothSigns ? "" : std::string(sign) + " ", 100 * std::abs(mean),
                                mean > 0 ? "far from" : "near",
                                isOfBothSigns ? "a norm's epsilon, the precision of a sum, or a scale"
                                              : "the variant of an activation, an epsilon or a bias"),
                    {{"sign", Cell(sign)}, {"mean", Cell(mean)}}};
    }
    if (lean.rows > rowLimit)
        return Hint{HintKind::RowScale,
                    fmt::format("Beside its rounding, each row is off by its own factor, by about {:.2g}%. Check a "
                                "norm's epsilon, attention's scale, or the precision of a sum.",
                                100 * lean.rows)};
    return std::nullopt;
}

} // namespace ts::detect
