#include "core/anatomy/AxisSums.h"

#include "core/compute/Chunks.h"
#include "core/cpu/Parallel.h"
#include "core/tensor/Values.h"

namespace ts {

namespace {

/// The values of a piece, with 0 in the cells that do not count.
struct PieceValues {
    ChunkBuffer buffer;
    std::vector<double> x;
    std::vector<double> y;
    /// Those cells, rising, and whether each is broken.
    std::vector<std::pair<Index, bool>> skipped;

    void read(const ScanRequest& request, const Box& piece) {
        x.resize(piece.count());
        y.resize(piece.count());
        skipped.clear();
        decode(buffer.read(*request.baseline, piece), x.data());
        if (request.target)
            decode(buffer.read(*request.target, piece), y.data());
        else
            y = x;
        Index at = 0;
        const bool mayOmit = request.omission.isActive();
        forEachRunOfBox(request.baseline->shape(), piece, [&](Index first, Index count) {
            for (Index position = first; position < first + count; ++position, ++at) {
                const bool isLeftOut = mayOmit && request.omission.gapAt(position, x[at], y[at]) != Gap::None;
                if (!isLeftOut && std::isfinite(x[at] - y[at]))
                    continue;
                const bool agrees = request.target && (x[at] == y[at] || (std::isnan(x[at]) && std::isnan(y[at])));
                skipped.emplace_back(at, !isLeftOut && !agrees);
                x[at] = y[at] = 0;
            }
        });
    }

    /// For each index that the piece has on the axis.
    std::vector<Squares> sums(const Shape& extent, int axis) const {
        const Index inner = countOf({extent.begin() + axis + 1, extent.end()});
        std::vector<Squares> found(extent[axis],
                                   {.count = static_cast<double>(std::ssize(x)) / static_cast<double>(extent[axis])});
        for (Index at = 0; at < std::ssize(x);) {
            for (Squares& total : found) {
                Squares own = total;
                for (const Index end = at + inner; at < end; ++at) {
                    own.dd += (y[at] - x[at]) * (y[at] - x[at]);
                    own.xx += x[at] * x[at];
                    own.yy += y[at] * y[at];
                }
                total = own;
            }
        }
        for (const auto& [at, isBroken] : skipped)
            found[at / inner % extent[axis]].add({.count = -1, .broken = isBroken ? 1.0 : 0.0});
        return found;
    }
};

} // namespace

void Squares::add(const Squares& other) {
    *this = {dd + other.dd, xx + other.xx, yy + other.yy, count + other.count, broken + other.broken};
}

std::optional<double> Squares::figure(Channel channel) const {
    if (broken > 0)
        return std::nan("");
    if (count == 0 || !std::isfinite(xx + yy + dd))
        return std::nullopt;
    if (channel == Difference)
        return dd == 0 ? 0 : std::sqrt(2 * dd / (xx + yy));
    return std::sqrt((channel == Baseline ? xx : yy) / count);
}

std::vector<std::vector<Squares>> sumsAlong(const ScanRequest& request, const std::vector<AxisCut>& cuts,
                                            const Control& control) {
    const Box& box = request.box;
    std::vector<std::vector<Squares>> totals;
    totals.reserve(cuts.size());
    for (const AxisCut& cut : cuts)
        totals.emplace_back(divideUp(box.extent[cut.axis], cut.length));
    const Tiling pieces(box, std::min(pieceElements, Index{1} << 16));
    runOnAllCores(pieces.count(), [&](Index at) -> std::function<void()> {
        control.check();
        PieceValues values;
        const Box piece = pieces[at];
        values.read(request, piece);
        std::vector<std::vector<Squares>> own;
        own.reserve(cuts.size());
        for (const AxisCut& cut : cuts)
            own.push_back(values.sums(piece.extent, cut.axis));
        return [&, piece, own = std::move(own)] {
            for (std::size_t each = 0; each < cuts.size(); ++each)
                for (Index index = piece.start[cuts[each].axis] - box.start[cuts[each].axis];
                     const Squares& sums : own[each])
                    totals[each][index++ / cuts[each].length].add(sums);
        };
    });
    return totals;
}

} // namespace ts
