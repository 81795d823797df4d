// A target that is off by a factor for each row or each block.
#include "core/cpu/CpuBackend.h"
#include "core/diagnosis/Detectors.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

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

    /// Whether the factors bring three in four of the positions that differ closer.
    bool holdsWidely(const Evidence& evidence) const {
        const auto votesOf = [this](const Block& block) {
            Index votes = 0;
            fit(block, [&](double x, double y, double guess) {
                votes += x == y ? 0 : std::abs(y - guess) < std::abs(y - x) ? 1 : -3;
            });
            return votes;
        };
        Index total = 0;
        evidence.sweep(height * columns, votesOf, [&](Index part) { total += part; });
        return total >= 0;
    }
};

double targetSquaresOf(const Evidence& evidence) {
    const auto sumUp = [](const Block& block) {
        std::array<LineSums, 8> columns;
        bestKernels().addColumns(block.y.data(), block.y.data(), block.y.size(), false, columns);
        return std::transform_reduce(columns.begin(), columns.end(), 0.0, std::plus(), std::mem_fn(&LineSums::xx));
    };
    double total = 0;
    evidence.sweep(1, sumUp, [&](double part) { total += part; });
    return total;
}

} // namespace

bool deniesBlockScales(const Evidence& sample) {
    return !Tiling{1, narrowest, sample.columns()}.leftWithin(
        sample, std::min(targetSquaresOf(sample) / sample.squares(), 1.0) / 4);
}

std::optional<Hint> blockScales(const Evidence& evidence) {
    const Index columns = evidence.columns();
    if (columns < 8 || columns > Evidence::longestAxis || evidence.count() < 4 * narrowest ||
        evidence.exclusions().blockScales ||
        (evidence.rows() >= 16 && evidence.sample() && deniesBlockScales(*evidence.sample())))
        return std::nullopt;
    // Each of these blocks is made of such runs, so most pairs are ruled out at once.
    const std::optional<double> least = Tiling{1, narrowest, columns}.leftWithin(evidence, 1.0 / 16);
    // The factors must also explain most of the target itself.
    const double most = least ? targetSquaresOf(evidence) / 16 : 0;
    if (!least || *least > most)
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
        if (*left > most || !tiling.holdsWidely(evidence))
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
