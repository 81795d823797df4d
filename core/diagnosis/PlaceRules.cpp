// The wrong positions are the n worst. Each n that the survey leaves open is tried against what a place needs.
#include "core/diagnosis/PlaceRules.h"

#include "core/compute/Stats.h"
#include "core/diagnosis/RoundingLimit.h"

#include <cmath>
#include <functional>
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
    const Index width = leastExtent(sortedBy(&Spot::column), most - inside);
    if (height * width <= sparsestPlace * most && 2 * width <= shape.back())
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

/// What the sample says, with margins of three times its standard error or more.
struct Background {
    /// The bounds of the lower quartile.
    Interval quartile{0, infinity};
    /// At most the mean error outside any place.
    double outside = 0;
    /// The largest errors, falling.
    std::vector<double> top;

    explicit Background(std::vector<double> errors) {
        if (errors.size() < 64)
            return;
        const auto count = static_cast<double>(errors.size());
        const auto low = errors.begin() + static_cast<Index>(count / 4 - 3 * std::sqrt(count * 3 / 16));
        const auto high = errors.begin() + static_cast<Index>(count / 4 + 3 * std::sqrt(count * 3 / 16));
        std::ranges::nth_element(errors, high);
        std::nth_element(errors.begin(), low, high);
        quartile = {*low * 0.95, *high * 1.05}; // the second pass finds it within 4%
        // A place that reaches into the sample stands out there too, and its points are left out.
        const Index wrong =
            std::ranges::count_if(errors, [&](double each) { return each > wrongAbove(0, 0, quartile.low); });
        const Index most = sparsestPlace * (wrong + 3);
        if (most > std::ssize(errors) - 32)
            return;
        std::ranges::nth_element(errors, errors.begin() + most, std::greater());
        top.assign(errors.begin(), errors.begin() + most);
        std::ranges::sort(top, std::greater());
        double sum = std::accumulate(top.begin(), top.end(), 0.0);
        double rest = std::accumulate(errors.begin() + most, errors.end(), 0.0);
        Index inside = most;
        for (; inside > 1 && sum * (count - inside) < 10 * rest * inside; --inside) {
            sum -= top[inside - 1];
            rest += top[inside - 1];
        }
        outside = rest / (count - inside) * (1 - 3 / std::sqrt(count - inside));
    }
};

/// A survey's points, with their columns' sizes taken into account.
class Spots {
public:
    Spots(const Survey& survey, const Shape& shape)
        : m_survey(survey), m_shape(shape), m_rows(countOf(shape) / shape.back()), m_background(sampledErrors()) {
        m_known = wrongAbove(survey.floor, 0, m_background.quartile.low);
        for (const Survey::Point& point : survey.worst)
            if (const Spot spot = spotOf(point); spot.error > m_known)
                m_spots.push_back(spot);
        std::ranges::sort(m_spots, std::greater(), &Spot::error);
    }

    /// From this limit on, too few positions are wrong, or they do not stand out.
    double leastLimitWithoutPlace() const {
        if (!standsOut(fewestWrong))
            return 0;
        return std::ssize(m_spots) >= fewestWrong ? m_spots[fewestWrong - 1].error * slack
               : isWholeAbove(0)                  ? 0
                                                  : m_known;
    }

    bool mayHaveAPlace(double limit) const {
        const double largest = m_spots.empty() ? m_known : m_spots.front().error;
        const double surelyWrong = wrongAbove(limit, largest, m_background.quartile.high) * slack;
        if (!isWholeAbove(limit) && areManyAndMild(surelyWrong))
            return false;
        const Index most = countAbove(limit / slack);
        Index fewest = std::max(countAbove(surelyWrong), fewestWrong);
        while (fewest <= most && standsOut(fewest)) {
            const Index next = std::min(fewest + fewest / 8, most);
            if (mayHold(std::span(m_spots).first(next), fewest, m_shape))
                return true;
            fewest = next + 1;
        }
        return !isWholeAbove(limit) && standsOut(fewest);
    }

private:
    /// These errors were worked out in floats.
    static constexpr double slack = 1 + 1e-4;

    Spot spotOf(const Survey::Point& point) const {
        const Index column = point.position % m_shape.back();
        return {point.position / m_shape.back(), column,
                point.gap /
                    std::max(point.size, std::sqrt(m_survey.columnSquares[column] / static_cast<float>(m_rows)))};
    }
    std::vector<double> sampledErrors() const {
        std::vector<double> errors(m_survey.sample.size());
        std::ranges::transform(m_survey.sample, errors.begin(),
                               [this](const auto& point) { return spotOf(point).error; });
        return errors;
    }
    Index countAbove(double error) const {
        return std::ranges::lower_bound(m_spots, error, std::greater(), &Spot::error) - m_spots.begin();
    }
    /// Whether every position that can be wrong under this limit is among the spots.
    bool isWholeAbove(double limit) const { return m_known <= wrongAbove(limit, 0, m_background.quartile.low) * slack; }

    /// Whether so many wrong positions, or else any more, could have a place's contrast.
    bool standsOut(Index wrong) const {
        const Index inside = wrong - mostStrays(wrong);
        double sum = m_known * static_cast<double>(std::max<Index>(inside - std::ssize(m_spots), 0));
        for (const Spot& spot : std::span(m_spots).first(std::min(inside, std::ssize(m_spots))))
            sum += spot.error;
        return sum >= leastContrast * m_background.outside * static_cast<double>(inside);
    }

    /// Whether the errors above this are so many that the sample tells their mean, and that has too little contrast.
    bool areManyAndMild(double error) const {
        const std::vector<double>& top = m_background.top;
        const auto end = std::ranges::lower_bound(top, error, std::greater());
        const auto count = static_cast<double>(end - top.begin());
        if (count < 12)
            return false;
        // The spots may be far larger than any in the sample.
        const double fewest =
            count / 4 * static_cast<double>(countOf(m_shape)) / Survey::sampleSizeOf(countOf(m_shape));
        const double ofSpots =
            std::transform_reduce(m_spots.begin(), m_spots.end(), 0.0, std::plus(), std::mem_fn(&Spot::error));
        return 1.2 * std::accumulate(top.begin(), end, 0.0) / count + ofSpots / fewest <
               leastContrast * m_background.outside;
    }

    const Survey& m_survey;
    const Shape& m_shape;
    Index m_rows;
    Background m_background;
    /// The spots are all the positions whose error is above this, the worst first.
    double m_known = 0;
    std::vector<Spot> m_spots;
};

} // namespace

Placeless::Placeless(const Survey& survey, const Shape& shape, double limit) {
    if (survey.suspects < fewestWrong)
        return;
    m_from = infinity;
    if (const float squares = std::ranges::max(survey.columnSquares); !(squares > 1e-30F && squares < 1e38F))
        return;
    const Spots spots(survey, shape);
    m_from = spots.leastLimitWithoutPlace();
    if (limit < m_from && !spots.mayHaveAPlace(limit))
        m_likelyLimits[0] = limit;
    if (limit < bfloatLimit && bfloatLimit < m_from && !spots.mayHaveAPlace(bfloatLimit))
        m_likelyLimits[1] = bfloatLimit;
}

} // namespace ts::detect
