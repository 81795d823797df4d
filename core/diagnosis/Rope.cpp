// The faults of rotary embeddings: another layout of the pairs, or another angle.
#include "core/diagnosis/Detectors.h"
#include "core/diagnosis/Moves.h"

#include <fmt/format.h>

namespace ts::detect {
namespace {

using Block = Evidence::Block;

/// In each `width` neighbours, the `size` values that are `width / size` apart form a group.
struct Grouping {
    Index width;
    Index size;

    /// Calls `visit` with each group's lengths in x and in y.
    template <class Visit> void forEachIn(const Block& block, Visit visit) const {
        const Index stride = width / size;
        for (Index head = 0; head < block.size(); head += width) {
            for (Index first = head; first < head + stride; ++first) {
                double x = 0;
                double y = 0;
                for (Index i = first; i < head + width; i += stride) {
                    x += block.x[i] * block.x[i];
                    y += block.y[i] * block.y[i];
                }
                visit(std::sqrt(x), std::sqrt(y));
            }
        }
    }
};

/// Lengths that hardly vary, as after a norm, would be kept by any error.
bool keepsLengths(const Evidence& evidence, const Grouping& grouping) {
    const Index groups = evidence.count() / grouping.size;
    const auto change = [&](const Block& block) {
        double total = 0;
        grouping.forEachIn(block, [&](double x, double y) { total += (y - x) * (y - x); });
        return total;
    };
    if (groups < 32 || !evidence.costWithin(0.15 * 0.15 / grouping.size, grouping.width, change))
        return false;
    using Powers = std::pair<double, double>;
    const auto powersOf = [&](const Block& block) {
        Powers sums;
        grouping.forEachIn(block, [&](double x, double) { sums = {sums.first + x, sums.second + x * x}; });
        return sums;
    };
    Powers total;
    evidence.sweep(grouping.width, powersOf,
                   [&](const Powers& part) { total = {total.first + part.first, total.second + part.second}; });
    const double mean = total.first / groups;
    return total.second / groups - mean * mean >= 0.02 * 0.02 * mean * mean;
}

/// The squares that are left if each `part` neighbours of y may come from any such part of their `width` in x.
double leftByExchanges(const Block& block, Index width, Index part) {
    double total = 0;
    for (Index first = 0; first < block.size(); first += part) {
        const Index group = first / width * width;
        double least = infinity;
        for (Index source = group; source < group + width; source += part)
            least =
                std::min(least, Block{first, block.x.subspan(source, part), block.y.subspan(first, part)}.squares());
        total += least;
    }
    return total;
}

/// Heads that change places keep the length of each group that spans them, though nothing has turned.
bool exchangesHeads(const Evidence& evidence, Index width) {
    return std::ranges::any_of(headWidths(width), [&](Index head) {
        const auto cost = [&](const Block& block) { return leftByExchanges(block, width, head); };
        return head < width && evidence.costWithin(0.1, width, cost);
    });
}

/// How far from each of the target's values the baseline's lies.
Shape movesOfHead(Index width, bool toHalves) {
    Shape moves(width);
    for (Index neighbour = 0; neighbour < width; ++neighbour) {
        const Index inHalves = neighbour / 2 + neighbour % 2 * width / 2;
        moves[toHalves ? inHalves : neighbour] = toHalves ? neighbour - inHalves : inHalves - neighbour;
    }
    return moves;
}

} // namespace

std::optional<Hint> ropeLayout(const Evidence& evidence) {
    if (evidence.exclusions().rearrangement)
        return std::nullopt;
    const Index last = std::ssize(evidence.shape()) - 1;
    for (const Index axis : last == 0 ? Shape{0} : Shape{last, 0}) {
        for (const Index width : headWidths(evidence.shape()[axis])) {
            for (const std::string_view layout : {"interleaved", "half"}) {
                if (evidence.isExplainedBy(movedAlong(evidence, axis, movesOfHead(width, layout == "half"))))
                    return Hint{
                        HintKind::RopeLayout,
                        fmt::format("Each head of {} holds the same values, in the {} RoPE layout in the target.",
                                    width, layout),
                        {{"axis", Cell(axis)}, {"width", Cell(width)}, {"target", Cell(layout)}}};
            }
        }
    }
    return std::nullopt;
}

std::optional<Hint> rotation(const Evidence& evidence) {
    if (evidence.exclusions().rearrangement)
        return std::nullopt;
    const auto ofPairs = [](std::string_view pairs, const Cell& width) {
        return Hint{HintKind::Rotation,
                    "Pairs keep their length but turn by another angle. Check the RoPE base and positions.",
                    {{"pairs", Cell(pairs)}, {"width", width}}};
    };
    const auto ofHeads = [](Index width) {
        return Hint{
            HintKind::Rotation,
            fmt::format(
                "Heads of {} keep their length but point elsewhere. Check whether RoPE pairs halves or neighbours.",
                width),
            {{"pairs", Cell()}, {"width", Cell(width)}}};
    };
    const auto unlessExchanged = [&](Index width, Hint hint) {
        return exchangesHeads(evidence, width) ? std::nullopt : std::optional(std::move(hint));
    };
    if (evidence.columns() % 2 == 0 && keepsLengths(evidence, {2, 2}))
        return ofPairs("interleaved", {});
    for (const Index width : headWidths(evidence.columns()))
        if (keepsLengths(evidence, {width, 2}))
            return unlessExchanged(width, ofPairs("half", width));
    for (const Index width : headWidths(evidence.columns()))
        if (keepsLengths(evidence, {width, width}))
            return unlessExchanged(width, ofHeads(width));
    return std::nullopt;
}

} // namespace ts::detect
