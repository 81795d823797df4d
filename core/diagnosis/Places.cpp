// An error that sits in one tile, or in some slices.
#include "core/cpu/CpuBackend.h"
#include "core/diagnosis/Detectors.h"
#include "core/diagnosis/PlaceRules.h"
#include "core/tensor/Views.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace ts::detect {
namespace {

using Block = Evidence::Block;

struct Tally {
    Index wrong = 0;
    Index live = 0;
    double sum = 0;

    void operator+=(const Tally& more) { *this = {wrong + more.wrong, live + more.live, sum + more.sum}; }
};

/// r = |d| / max(|x|, |y|, the RMS of x's row and of its column) at each position, and which of them are wrong.
class RelativeErrors {
public:
    RelativeErrors(const Evidence& evidence, double limit) : m_evidence(evidence) {
        AxisSums<double> rows(evidence.rows(), evidence.columns());
        AxisSums<double> columns(evidence.columns(), 1);
        const auto squaresOf = [&](const Block& block) {
            const auto add = [&](double& sum, Index i) { sum += block.x[i] * block.x[i]; };
            return std::pair(rows.over(block, add), columns.over(block, add));
        };
        evidence.sweep(1, squaresOf, [&](const auto& parts) {
            rows.merge(parts.first);
            columns.merge(parts.second);
        });
        m_rowSizes = roots(std::move(rows.sums()), evidence.columns());
        m_columnSizes = roots(std::move(columns.sums()), evidence.rows());
        findThreshold(limit);
    }

    double quartile() const { return m_quartile; }
    bool isAnyWrong() const { return m_largest > m_threshold; }

    /// Negative where the position is not live.
    std::vector<double> in(const Block& block) const {
        std::vector<double> errors(block.size());
        const Index width = m_evidence.columns();
        for (Index i = 0, row = block.first / width, column = block.first % width; i < block.size();
             ++row, column = 0) {
            for (const Index end = std::min(block.size(), i + width - column); i < end; ++i, ++column) {
                const double own = std::max(std::abs(block.x[i]), std::abs(block.y[i]));
                errors[i] = own == 0 ? -1
                                     : std::abs(block.y[i] - block.x[i]) /
                                           std::max({own, m_rowSizes[row], m_columnSizes[column]});
            }
        }
        return errors;
    }
    void add(Tally& tally, double error) const {
        tally += {error > m_threshold ? 1 : 0, error >= 0 ? 1 : 0, std::max(error, 0.0)};
    }

private:
    static std::vector<double> roots(std::vector<double> squares, Index count) {
        for (double& value : squares)
            value = std::sqrt(value / count);
        return squares;
    }

    /// The quartile comes from counts by the leading bits, within 4%.
    void findThreshold(double limit) {
        constexpr int shift = 48;
        constexpr std::uint64_t lowest = std::bit_cast<std::uint64_t>(0x1p-60) >> shift;
        constexpr std::uint64_t highest = std::bit_cast<std::uint64_t>(2.0) >> shift;
        using Counts = std::pair<std::vector<Index>, double>;
        const auto countsOf = [&](const Block& block) {
            Counts counts{std::vector<Index>(highest - lowest + 1), 0};
            for (const double error : in(block)) {
                if (error >= 0)
                    ++counts.first[std::clamp(std::bit_cast<std::uint64_t>(error) >> shift, lowest, highest) - lowest];
                counts.second = std::max(counts.second, error);
            }
            return counts;
        };
        std::vector<Index> counts(highest - lowest + 1);
        m_evidence.sweep(1, countsOf, [&](const Counts& part) {
            std::ranges::transform(counts, part.first, counts.begin(), std::plus());
            m_largest = std::max(m_largest, part.second);
        });
        std::partial_sum(counts.begin(), counts.end(), counts.begin());
        const std::uint64_t bin = std::ranges::upper_bound(counts, (counts.back() - 1) / 4) - counts.begin();
        m_quartile = bin == 0 ? 0 : std::bit_cast<double>((2 * (lowest + bin) + 1) << (shift - 1));
        m_threshold = wrongAbove(limit, m_largest, m_quartile);
    }

    const Evidence& m_evidence;
    std::vector<double> m_rowSizes;
    std::vector<double> m_columnSizes;
    double m_largest = 0;
    double m_quartile = 0;
    double m_threshold = 0;
};

/// The tallies of each index of each axis, and last those of each row.
std::vector<std::vector<Tally>> talliesOf(const Evidence& evidence, const RelativeErrors& errors) {
    AxisSums<Tally> rows(evidence.rows(), evidence.columns());
    AxisSums<Tally> columns(evidence.columns(), 1);
    const auto tallyUp = [&](const Block& block) {
        const std::vector<double> values = errors.in(block);
        const auto add = [&](Tally& tally, Index i) { errors.add(tally, values[i]); };
        return std::pair(rows.over(block, add), columns.over(block, add));
    };
    evidence.sweep(1, tallyUp, [&](const auto& parts) {
        rows.merge(parts.first);
        columns.merge(parts.second);
    });
    std::vector<std::vector<Tally>> tallies;
    for (std::size_t axis = 0; axis + 1 < evidence.shape().size(); ++axis) {
        const Index rowsInSlice = foldedAround(evidence.shape(), axis)[2] / evidence.columns();
        std::vector<Tally>& own = tallies.emplace_back(evidence.shape()[axis]);
        for (Index row = 0; row < evidence.rows(); ++row)
            own[row / rowsInSlice % std::ssize(own)] += rows.sums()[row];
    }
    tallies.push_back(std::move(columns.sums()));
    tallies.push_back(std::move(rows.sums()));
    return tallies;
}

bool holdsTheError(const Tally& inside, const Tally& all) {
    const Index others = all.live - inside.live;
    return all.wrong - inside.wrong <= mostStrays(all.wrong) &&
           inside.sum * others >= leastContrast * (all.sum - inside.sum) * inside.live * (others > 0 ? 1 : 0);
}

/// The first and last index with at least a quarter as many wrong positions as the worst.
Shape extentOf(const std::vector<Tally>& tallies) {
    const Index most = std::ranges::max(tallies, {}, &Tally::wrong).wrong;
    const auto counts = [most](const Tally& tally) { return tally.wrong * 4 >= most; };
    return {std::ranges::find_if(tallies, counts) - tallies.begin(),
            tallies.rend() - std::ranges::find_if(tallies.rbegin(), tallies.rend(), counts) - 1};
}

std::optional<Hint> tile(const Evidence& evidence, const RelativeErrors& errors, const Shape& rows,
                         const Shape& columns, const Tally& all) {
    const Index height = rows[1] - rows[0] + 1;
    const Index width = columns[1] - columns[0] + 1;
    if (2 * height > evidence.rows() || 2 * width > evidence.columns() || all.wrong * sparsestPlace < height * width)
        return std::nullopt;
    const auto tallyUp = [&](const Block& block) {
        Tally tally;
        const std::vector<double> values = errors.in(block);
        for (Index row = std::max(rows[0], block.first / evidence.columns());
             row <= rows[1] && row * evidence.columns() < block.first + block.size(); ++row)
            for (Index column = columns[0]; column <= columns[1]; ++column)
                errors.add(tally, values[row * evidence.columns() + column - block.first]);
        return tally;
    };
    Tally inside;
    evidence.sweep(evidence.columns(), tallyUp, [&](const Tally& part) { inside += part; });
    if (inside.wrong * sparsestPlace < height * width || !holdsTheError(inside, all))
        return std::nullopt;
    Hint hint{HintKind::Tile,
              fmt::format("The error sits in rows {} to {}, columns {} to {}. Check that tile of the kernel.", rows[0],
                          rows[1], columns[0], columns[1]),
              {{"rows", rows}, {"columns", columns}}};
    forEachBoxOfRange({evidence.shape().begin(), evidence.shape().end() - 1}, rows[0], height, [&](Box box) {
        box.start.push_back(columns[0]);
        box.extent.push_back(width);
        hint.places.push_back(std::move(box));
    });
    return hint;
}

/// The slices of an axis that hold the error; or none.
Shape wrongSlices(const std::vector<Tally>& tallies, Index sliceSize, const Tally& all) {
    Shape indices;
    Tally inside;
    for (Index index = 0; index < std::ssize(tallies) && sliceSize >= 8; ++index) {
        if (tallies[index].wrong * sparsestPlace >= sliceSize) {
            indices.push_back(index);
            inside += tallies[index];
        }
    }
    return 2 * indices.size() <= tallies.size() && holdsTheError(inside, all) ? indices : Shape();
}

std::optional<Hint> slices(const Shape& shape, const std::vector<std::vector<Tally>>& tallies, const Tally& all) {
    Shape indices;
    Index axis = 0;
    for (Index other = 0; other < std::ssize(shape); ++other) {
        Shape found = wrongSlices(tallies[other], countOf(shape) / shape[other], all);
        if (!found.empty() &&
            (indices.empty() || std::ssize(found) * shape[axis] < std::ssize(indices) * shape[other])) {
            indices = std::move(found);
            axis = other;
        }
    }
    if (indices.empty())
        return std::nullopt;
    const Index count = std::ssize(indices);
    const bool isTail = indices.front() == shape[axis] - count;
    const std::string where = count == 1 ? fmt::format("at {}", indices.front())
                                         : fmt::format("from {} to {}", indices.front(), indices.back());
    return Hint{HintKind::Slices,
                fmt::format("The error sits in {} of {} places on axis {}, {}.{}", count, shape[axis], axis, where,
                            isTail ? " Check the last partial tile, or padding." : ""),
                {{"axis", Cell(axis)},
                 {"count", Cell(count)},
                 {"first", Cell(indices.front())},
                 {"last", Cell(indices.back())},
                 {"indices", shortList(indices)},
                 {"tail", isTail}},
                slicesAt(shape, axis, indices)};
}

/// Without the first pass's survey, as after a GPU's, one more fast pass makes it.
bool mayHaveAPlace(const Evidence& evidence, double limit) {
    if (evidence.limitWithoutPlace() || evidence.isSmall())
        return limit < evidence.limitWithoutPlace().value_or(infinity);
    const double bound =
        wrongAbove(limit, 0, evidence.sample() ? RelativeErrors(*evidence.sample(), limit).quartile() : 0);
    if (bound >= 2)
        return false;
    const DiffSums sums = cpuBackend()->diff(evidence.baseline(), evidence.target(),
                                             {.rowLength = evidence.columns(), .suspectLimit = limit}, evidence.control());
    return sums.suspects.value_or(fewestWrong) >= fewestWrong &&
           (!sums.survey || limit < limitWithoutPlace(*sums.survey, evidence.shape()));
}

} // namespace

std::optional<Hint> place(const Evidence& evidence, double limit) {
    if (evidence.rows() < 2 || std::max(evidence.rows(), evidence.columns()) > Evidence::longestAxis ||
        !mayHaveAPlace(evidence, limit))
        return std::nullopt;
    const RelativeErrors errors(evidence, limit);
    if (!errors.isAnyWrong())
        return std::nullopt;
    const std::vector<std::vector<Tally>> tallies = talliesOf(evidence, errors);
    const std::vector<Tally>& rows = tallies.back();
    Tally all;
    for (const Tally& row : rows)
        all += row;
    if (all.wrong < fewestWrong)
        return std::nullopt;
    std::optional<Hint> hint =
        tile(evidence, errors, extentOf(rows), extentOf(tallies[evidence.shape().size() - 1]), all);
    return hint ? hint : slices(evidence.shape(), tallies, all);
}

} // namespace ts::detect
