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

/// Calls `visit(row, column, start, count)` with each part of a row that is in the block, from its element `start`.
template <class Visit> void forEachRowOf(const Block& block, Index width, Visit visit) {
    for (Index i = 0, row = block.first / width, column = block.first % width; i < block.size(); ++row, column = 0) {
        const Index count = std::min(block.size() - i, width - column);
        visit(row, column, i, count);
        i += count;
    }
}

/// What a block adds to the rows that it touches, and to each of `arrays` arrays of sums by column.
template <class RowSum> struct BlockSums {
    BlockSums(const Block& block, Index width, Index arrays)
        : first(block.first), isWhole(block.size() >= width), length(isWhole ? width : block.size()),
          columns(arrays * length) {}

    /// Where the sums of a part of a row go. A block that is shorter than a row has only its own columns.
    double* columnsAt(Index array, Index column, Index start) {
        return &columns[array * length + (isWhole ? column : start)];
    }

    /// Calls `add(column, index in each array)`.
    template <class Add> void mergeInto(std::vector<RowSum>& allRows, Index width, Add add) const {
        for (Index row = first / width; const RowSum& sum : rows)
            allRows[row++] += sum;
        for (Index i = 0, column = isWhole ? 0 : first % width; i < length;
             ++i, column = column + 1 == width ? 0 : column + 1)
            add(column, i);
    }

    Index first;
    bool isWhole;
    Index length;
    std::vector<RowSum> rows;
    std::vector<double> columns;
};

/// r = |d| / max(|x|, |y|, the RMS of x's row and of its column) at each position, and which of them are wrong.
class RelativeErrors {
public:
    RelativeErrors(const Evidence& evidence, double limit)
        : m_evidence(evidence), m_rowSizes(evidence.rows()), m_columnSizes(evidence.columns()) {
        const Index width = evidence.columns();
        const auto squaresOf = [&](const Block& block) {
            BlockSums<double> sums(block, width, 1);
            forEachRowOf(block, width, [&](Index, Index column, Index start, Index count) {
                sums.rows.push_back(
                    bestKernels().addSquares(block.x.subspan(start, count), sums.columnsAt(0, column, start)));
            });
            return sums;
        };
        evidence.sweep(1, squaresOf, [&](const BlockSums<double>& part) {
            part.mergeInto(m_rowSizes, width, [&](Index column, Index i) { m_columnSizes[column] += part.columns[i]; });
        });
        takeRoots(m_rowSizes, width);
        takeRoots(m_columnSizes, evidence.rows());
        findThreshold(limit);
    }

    double threshold() const { return m_threshold; }
    double quartile() const { return m_quartile; }
    bool isAnyWrong() const { return m_largest > m_threshold; }

    /// Calls `visit(row, column, start, errors)` with each part of a row in the block, and returns the largest error.
    /// An error is negative where the position is not live.
    template <class Visit> double forEachIn(const Block& block, Visit visit) const {
        Evidence::Buffer buffer;
        double* const errors = buffer.reserve(std::min(block.size(), m_evidence.columns()));
        double largest = 0;
        forEachRowOf(block, m_evidence.columns(), [&](Index row, Index column, Index start, Index count) {
            largest = std::max(largest, bestKernels().relativeErrors(&block.x[start], &block.y[start], count,
                                                                     m_rowSizes[row], &m_columnSizes[column], errors));
            visit(row, column, start, std::span<const double>(errors, count));
        });
        return largest;
    }

private:
    static void takeRoots(std::vector<double>& squares, Index count) {
        for (double& value : squares)
            value = std::sqrt(value / count);
    }

    /// The quartile comes from counts by the leading bits, within 4%.
    void findThreshold(double limit) {
        constexpr int shift = 48;
        constexpr std::int64_t lowest = std::bit_cast<std::int64_t>(0x1p-60) >> shift;
        constexpr std::int64_t highest = std::bit_cast<std::int64_t>(2.0) >> shift;
        using Counts = std::pair<std::vector<std::uint32_t>, double>;
        const auto countsOf = [&](const Block& block) {
            std::vector<std::uint32_t> counts(highest - lowest + 1);
            const double largest =
                forEachIn(block, [&, bins = counts.data()](Index, Index, Index, std::span<const double> errors) {
                    for (const double error : errors)
                        if (const auto bits = std::bit_cast<std::int64_t>(error); bits >= 0)
                            ++bins[std::clamp(bits >> shift, lowest, highest) - lowest];
                });
            return Counts(std::move(counts), largest);
        };
        std::vector<Index> counts(highest - lowest + 1);
        m_evidence.sweep(1, countsOf, [&](const Counts& part) {
            std::ranges::transform(counts, part.first, counts.begin(), std::plus());
            m_largest = std::max(m_largest, part.second);
        });
        std::partial_sum(counts.begin(), counts.end(), counts.begin());
        const std::int64_t bin = std::ranges::upper_bound(counts, (counts.back() - 1) / 4) - counts.begin();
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
    std::vector<Tally> rows(evidence.rows());
    std::vector<Tally> columns(evidence.columns());
    const auto tallyUp = [&](const Block& block) {
        BlockSums<Tally> sums(block, evidence.columns(), 3);
        errors.forEachIn(block, [&](Index, Index column, Index start, std::span<const double> values) {
            const auto at = [&](Index array) { return sums.columnsAt(array, column, start); };
            sums.rows.push_back(bestKernels().addErrors(values, errors.threshold(), {at(0), at(1), at(2)}));
        });
        return sums;
    };
    evidence.sweep(1, tallyUp, [&](const BlockSums<Tally>& part) {
        part.mergeInto(rows, evidence.columns(), [&](Index column, Index i) {
            columns[column] += {part.columns[i], part.columns[part.length + i], part.columns[2 * part.length + i]};
        });
    });
    std::vector<std::vector<Tally>> tallies;
    for (std::size_t axis = 0; axis + 1 < evidence.shape().size(); ++axis) {
        const Index rowsInSlice = foldedAround(evidence.shape(), axis)[2] / evidence.columns();
        std::vector<Tally>& own = tallies.emplace_back(evidence.shape()[axis]);
        for (Index row = 0; row < evidence.rows(); ++row)
            own[row / rowsInSlice % std::ssize(own)] += rows[row];
    }
    tallies.push_back(std::move(columns));
    tallies.push_back(std::move(rows));
    return tallies;
}

bool holdsTheError(const Tally& inside, const Tally& all) {
    const double others = all.live - inside.live;
    return all.wrong - inside.wrong <= mostStrays(static_cast<Index>(all.wrong)) &&
           inside.sum * others >= leastContrast * (all.sum - inside.sum) * inside.live * (others > 0 ? 1 : 0);
}

/// The first and last index with at least a quarter as many wrong positions as the worst.
Shape extentOf(const std::vector<Tally>& tallies) {
    const double most = std::ranges::max(tallies, {}, &Tally::wrong).wrong;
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
        errors.forEachIn(block, [&](Index row, Index, Index, std::span<const double> values) {
            for (Index column = columns[0]; row >= rows[0] && row <= rows[1] && column <= columns[1]; ++column)
                tally.add(values[column], errors.threshold());
        });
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
    if (const std::optional<Placeless>& known = evidence.exclusions().placeless; known || evidence.isSmall())
        return !known || !known->holdsAt(limit);
    const double bound =
        wrongAbove(limit, 0, evidence.sample() ? RelativeErrors(*evidence.sample(), limit).quartile() : 0);
    if (bound >= 2)
        return false;
    const DiffSums sums =
        cpuBackend()->diff(evidence.baseline(), evidence.target(),
                           {.rowLength = evidence.columns(), .suspectLimit = limit}, evidence.control());
    return sums.suspects.value_or(fewestWrong) >= fewestWrong &&
           (!sums.survey || !Placeless(*sums.survey, evidence.shape(), limit).holdsAt(limit));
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
