// A target that is off by a factor for each row or each block.
#include "core/diagnosis/Detectors.h"

#include <fmt/format.h>

#include <algorithm>

namespace ts::detect {
namespace {

using Block = Evidence::Block;

constexpr Index narrowest = 16;

/// Blocks of rows and columns, of which the last on each axis may be smaller. A Block is whole bands of them.
struct Tiling {
    Index height;
    Index width;
    Index columns;

    /// Calls `visit(x, y, guess)` at each position, with the guess of its block's best factor.
    template <class Visit> void fit(const Block& block, Visit visit) const {
        const Index across = divideUp(columns, width);
        for (Index band = 0; band < block.size(); band += height * columns) {
            const auto forEach = [&](auto act) {
                for (Index row = band; row < std::min(band + height * columns, block.size()); row += columns)
                    for (Index tile = 0; tile < across; ++tile)
                        for (Index i = row + tile * width; i < row + std::min((tile + 1) * width, columns); ++i)
                            act(tile, block.x[i], block.y[i]);
            };
            std::vector<double> xx(across);
            std::vector<double> xy(across);
            forEach([&](Index tile, double x, double y) {
                xx[tile] += x * x;
                xy[tile] += x * y;
            });
            forEach([&](Index tile, double x, double y) { visit(x, y, xx[tile] > 0 ? xy[tile] / xx[tile] * x : 0); });
        }
    }

    /// The squares that the factors leave, if they are within this share of the error's.
    std::optional<double> leftWithin(const Evidence& evidence, double share) const {
        return evidence.costWithin(share, height * columns, [this](const Block& block) {
            double left = 0;
            fit(block, [&](double, double y, double guess) { left += (y - guess) * (y - guess); });
            return left;
        });
    }

    /// Whether the factors explain most of the target itself, and bring three in four of the positions that differ
    /// closer.
    bool holdsWidely(const Evidence& evidence, double left) const {
        using Votes = std::pair<Index, double>;
        const auto votesOf = [this](const Block& block) {
            Votes votes;
            fit(block, [&](double x, double y, double guess) {
                votes.first += x == y ? 0 : std::abs(y - guess) < std::abs(y - x) ? 1 : -3;
                votes.second += y * y;
            });
            return votes;
        };
        Votes total;
        evidence.sweep(height * columns, votesOf,
                       [&](const Votes& part) { total = {total.first + part.first, total.second + part.second}; });
        return total.first >= 0 && left <= total.second / 16;
    }
};

} // namespace

bool deniesBlockScales(const Evidence& sample) {
    return !Tiling{1, narrowest, sample.columns()}.leftWithin(sample, 0.25);
}

std::optional<Hint> blockScales(const Evidence& evidence) {
    const Index columns = evidence.columns();
    if (columns < 8 || columns > Evidence::longestAxis || evidence.count() < 4 * narrowest ||
        evidence.exclusions().blockScales ||
        (evidence.rows() >= 16 && evidence.sample() && deniesBlockScales(*evidence.sample())))
        return std::nullopt;
    // Each of these blocks is made of such runs, so most pairs are ruled out at once.
    const std::optional<double> least = Tiling{1, narrowest, columns}.leftWithin(evidence, 1.0 / 16);
    if (!least)
        return std::nullopt;
    std::vector<Tiling> tilings;
    if (evidence.rows() > 1)
        tilings.push_back({1, columns, columns});
    for (Index side = narrowest; side <= 256; side *= 2) {
        if (side < columns)
            tilings.push_back({1, side, columns});
        if (evidence.rows() > 1 && side < std::max(evidence.rows(), columns) && side * columns <= Evidence::longestAxis)
            tilings.push_back({side, side, columns});
    }
    std::ranges::stable_sort(tilings, std::greater(), [](const Tiling& each) { return each.height * each.width; });
    // The largest blocks are right that leave little more than the runs do, or than f32's rounding.
    const double share = std::min(2 * *least / evidence.squares() + 0x1p-24, 1.0 / 16);
    for (const Tiling& tiling : tilings) {
        const std::optional<double> left = tiling.leftWithin(evidence, share);
        if (!left)
            continue;
        if (!tiling.holdsWidely(evidence, *left))
            return std::nullopt;
        if (tiling.height == 1 && tiling.width == columns)
            return Hint{HintKind::RowScale,
                        "Each row is off by its own factor. Check a norm, or scales by token or by channel."};
        return Hint{HintKind::BlockScale,
                    fmt::format("Each block of {} × {} is off by its own factor. Check whether its scales were lost "
                                "or misread.",
                                tiling.height, tiling.width),
                    {{"block", Shape{tiling.height, tiling.width}}}};
    }
    return std::nullopt;
}

} // namespace ts::detect
