// The wrong positions are the n worst, for some n that depends on the limit. Each n is tried against what a place
// needs.
#include "core/diagnosis/PlaceRules.h"

#include "core/compute/Stats.h"

#include <cmath>
#include <numeric>
#include <span>

namespace ts::detect {
namespace {

struct Spot {
    Index row;
    Index column;
    double error;
};

/// From the first to the last of some sorted indices, of which `spare` may be left out at the ends.
Index leastExtent(const Shape& indices, Index spare) {
    Index least = indices.back() - indices.front() + 1;
    for (Index skipped = 0; skipped <= spare; ++skipped)
        least = std::min(least, indices[std::ssize(indices) - 1 - (spare - skipped)] - indices[skipped] + 1);
    return least;
}

/// Whether a place could hold the wrong positions, if they are some of the first `spots`, and at least `fewest`.
bool mayHold(std::span<const Spot> spots, Index fewest, const Shape& shape) {
    Shape indices(spots.size());
    const auto sortedBy = [&](auto indexOf) -> const Shape& {
        std::ranges::transform(spots, indices.begin(), indexOf);
        std::ranges::sort(indices);
        return indices;
    };
    const Index most = std::ssize(spots);
    const Index inside = fewest - mostStrays(fewest);
    const Index height = leastExtent(sortedBy(&Spot::row), most - inside);
    if (height * leastExtent(sortedBy(&Spot::column), most - inside) <= sparsestPlace * most)
        return true;
    for (Index axis = std::ssize(shape) - 1, inner = 1; axis >= 0; inner *= shape[axis--]) {
        const Index sliceSize = countOf(shape) / shape[axis];
        if (shape[axis] == 1 || sparsestPlace * most < sliceSize)
            continue;
        sortedBy([&](const Spot& spot) { return (spot.row * shape.back() + spot.column) / inner % shape[axis]; });
        Index inSlices = 0;
        for (auto first = indices.begin(); first != indices.end();) {
            const Index wrong = std::upper_bound(first, indices.end(), *first) - first;
            inSlices += sparsestPlace * wrong >= sliceSize ? wrong : 0;
            first += wrong;
        }
        if (inSlices >= inside)
            return true;
    }
    return false;
}

/// What the sample says, made smaller by three times its standard error or more.
struct Background {
    double quartile = 0;
    /// The mean error outside any place.
    double outside = 0;

    explicit Background(std::vector<double> errors) {
        if (errors.size() < 64)
            return;
        const auto count = static_cast<double>(errors.size());
        const auto atQuartile = errors.begin() + static_cast<Index>(count / 4 - 3 * std::sqrt(count * 3 / 16));
        std::ranges::nth_element(errors, atQuartile);
        quartile = *atQuartile * 0.95; // the second pass finds it within 4%
        // A place that reaches into the sample stands out there too, and its points are left out.
        const Index wrong =
            std::ranges::count_if(errors, [&](double each) { return each > wrongAbove(0, 0, quartile); });
        const Index most = sparsestPlace * (wrong + 3);
        if (most > std::ssize(errors) - 32)
            return;
        std::ranges::nth_element(errors, errors.begin() + most, std::greater());
        std::sort(errors.begin(), errors.begin() + most, std::greater());
        double top = std::accumulate(errors.begin(), errors.begin() + most, 0.0);
        double rest = std::accumulate(errors.begin() + most, errors.end(), 0.0);
        Index inside = most;
        for (; inside > 1 && top * (count - inside) < 10 * rest * inside; --inside) {
            top -= errors[inside - 1];
            rest += errors[inside - 1];
        }
        outside = rest / (count - inside) * (1 - 3 / std::sqrt(count - inside));
    }
};

} // namespace

double limitWithoutPlace(const Survey& survey, const Shape& shape) {
    const float squares = std::ranges::max(survey.columnSquares);
    if (!(squares > 1e-30F && squares < 1e38F))
        return infinity;
    const auto rows = static_cast<float>(countOf(shape) / shape.back()); // NOLINT(bugprone-integer-division): exact
    const auto spotOf = [&](const Survey::Point& point) {
        const Index column = point.position % shape.back();
        return Spot{point.position / shape.back(), column,
                    point.gap / std::max(point.size, std::sqrt(survey.columnSquares[column] / rows))};
    };
    std::vector<double> sampled(survey.sample.size());
    std::ranges::transform(survey.sample, sampled.begin(), [&](const auto& point) { return spotOf(point).error; });
    const Background background(std::move(sampled));

    // These are all the positions whose error is above `known`.
    const double known = wrongAbove(survey.floor, 0, background.quartile);
    std::vector<Spot> spots;
    for (const Survey::Point& point : survey.worst)
        if (const Spot spot = spotOf(point); spot.error > known)
            spots.push_back(spot);
    std::ranges::sort(spots, std::greater(), &Spot::error);
    const auto standsOut = [&](Index wrong) {
        const Index inside = wrong - mostStrays(wrong);
        double sum = known * static_cast<double>(std::max<Index>(inside - std::ssize(spots), 0));
        for (const Spot& spot : std::span(spots).first(std::min(inside, std::ssize(spots))))
            sum += spot.error;
        return sum >= leastContrast * background.outside * static_cast<double>(inside);
    };
    constexpr double slack = 1 + 1e-4; // these errors were worked out in floats
    Index fewest = fewestWrong;
    while (fewest <= std::ssize(spots) && standsOut(fewest)) {
        const Index most = std::min(fewest + fewest / 4, std::ssize(spots));
        if (mayHold(std::span(spots).first(most), fewest, shape))
            return spots[fewest - 1].error * slack;
        fewest = most + 1;
    }
    // More can be wrong only under a limit below the floor.
    return known > wrongAbove(0, 0, background.quartile) && standsOut(fewest) ? survey.floor : 0;
}

} // namespace ts::detect
