// A target that is a·x + b, for the whole tensor or for each column.
#include "core/cpu/CpuBackend.h"
#include "core/diagnosis/Detectors.h"

#include <fmt/format.h>

#include <algorithm>

namespace ts::detect {
namespace {

using Block = Evidence::Block;

/// y = factor·x + offset, and the sum of squares that it leaves.
struct Line {
    double factor = 1;
    double offset = 0;
    double left = 0;
};

struct Sums : LineSums {
    /// The target's sum of squares, and the same about its mean.
    double yy() const { return xx + 2 * xd + dd; }
    double ySpread() const { return n > 0 ? yy() - (x + d) / n * (x + d) : 0; }
    /// A target that is small beside the baseline is nearly explained by a factor of 0, whatever it holds. So a line
    /// must also explain the target itself, as far as these sums can show it.
    bool isOfTarget(double left, double squares) const { return left <= squares / 16 + 1e-13 * xx; }

    Line scale() const { return xx > 0 ? Line{1 + xd / xx, 0, std::max(dd - xd / xx * xd, 0.0)} : Line{1, 0, dd}; }
    Line offset() const { return n > 0 ? Line{1, d / n, std::max(dd - d / n * d, 0.0)} : Line(); }
    Line affine() const {
        const double spread = xx - x / n * x;
        const double together = xd - x / n * d;
        const double slope = spread > xx * 1e-13 ? together / spread : 0;
        return {1 + slope, (d - slope * x) / n, std::max(offset().left - slope * together, 0.0)};
    }
};

/// An offset has not moved the zeros that stand for positions that are left out.
bool isAGap(const Evidence& evidence, const Block& block, Index i) {
    return evidence.hasGaps() && block.x[i] == 0 && block.y[i] == 0;
}

/// Of the block as rows of this width, from the column that it starts in.
std::vector<LineSums> columnsIn(const Evidence& evidence, const Block& block, Index width) {
    std::vector<LineSums> columns(std::min(width, block.size()));
    bestKernels().addColumns(block.x.data(), block.y.data(), block.x.size(), evidence.hasGaps(), columns);
    return columns;
}

template <class T> Sums totalOf(const std::vector<T>& columns) {
    Sums total;
    for (const LineSums& column : columns)
        total += column;
    return total;
}

/// Nothing once a line leaves more than this share of the error's squares, as it does no better with more values.
std::optional<Sums> sumsWithin(const Evidence& evidence, double share) {
    Sums total;
    const auto sumUp = [&](const Block& block) { return totalOf(columnsIn(evidence, block, 8)); };
    const auto merge = [&](const Sums& part) {
        total += part;
        return !(total.affine().left > share * evidence.squares());
    };
    return evidence.sweepWhile(1, sumUp, merge) ? std::optional(total) : std::nullopt;
}

std::vector<Sums> columnSumsOf(const Evidence& evidence) {
    const Index width = evidence.columns();
    std::vector<Sums> total(width);
    const auto sumUp = [&](const Block& block) {
        return std::pair(block.first % width, columnsIn(evidence, block, width));
    };
    evidence.sweep(1, sumUp, [&](const auto& part) {
        for (Index column = part.first; const LineSums& sums : part.second) {
            total[column] += sums;
            column = column + 1 == width ? 0 : column + 1;
        }
    });
    return total;
}

double leftBy(const std::vector<Sums>& columns, Line (Sums::*fit)() const) {
    double left = 0;
    for (const Sums& sums : columns)
        left += (sums.*fit)().left;
    return left;
}

/// With digits enough to show how far it is from 1.
std::string factorText(double factor) {
    const double digits = factor == 1 ? 3 : 2 - std::floor(std::log10(std::abs(factor - 1)));
    return fmt::format("{:.{}g}", factor, static_cast<int>(std::clamp(digits, 3.0, 17.0)));
}

/// There is a line for each column, or one for all.
bool fits(const Evidence& evidence, const std::vector<Line>& lines) {
    return evidence.isFitBy([&](const Block& block, double* out) {
        for (std::size_t i = 0, at = block.first % lines.size(); i < block.x.size();
             ++i, at = at + 1 == lines.size() ? 0 : at + 1)
            out[i] =
                isAGap(evidence, block, static_cast<Index>(i)) ? 0 : lines[at].factor * block.x[i] + lines[at].offset;
    });
}

} // namespace

bool deniesLine(const Evidence& sample) {
    return !sumsWithin(sample, 0.5);
}

bool deniesColumnLines(const Evidence& sample) {
    const std::vector<Sums> columns = columnSumsOf(sample);
    return leftBy(columns, &Sums::offset) > sample.squares() / 2 &&
           leftBy(columns, &Sums::scale) > std::min(sample.squares(), totalOf(columns).yy()) / 2;
}

std::optional<Hint> line(const Evidence& evidence) {
    if (evidence.exclusions().line || (evidence.sample() && deniesLine(*evidence.sample())))
        return std::nullopt;
    const std::optional<Sums> found = sumsWithin(evidence, 1.0 / 14);
    if (!found)
        return std::nullopt;
    const Sums& sums = *found;
    const Line affine = sums.affine();
    if (!(affine.left <= sums.dd / 15) || !std::isfinite(sums.xx))
        return std::nullopt;
    const auto suffices = [&](const Line& simpler) {
        return std::sqrt(simpler.left) <= 2 * std::sqrt(affine.left) + std::sqrt(sums.dd) / 100 &&
               fits(evidence, {simpler});
    };
    if (const Line scale = sums.scale(); sums.isOfTarget(scale.left, sums.yy()) && suffices(scale))
        return Hint{HintKind::Scale,
                    scale.factor == 0
                        ? "The target is all zeros."
                        : fmt::format("The target is {} times the baseline. Check a scale factor or a repeated sum.",
                                      factorText(scale.factor)),
                    {{"factor", Cell(scale.factor)}}};
    if (const Line offset = sums.offset(); suffices(offset))
        return Hint{HintKind::Offset,
                    fmt::format("The target is the baseline plus {:.3g}.", offset.offset),
                    {{"offset", Cell(offset.offset)}}};
    if (!sums.isOfTarget(affine.left, sums.ySpread()) || !fits(evidence, {affine}))
        return std::nullopt;
    return Hint{
        HintKind::Affine,
        fmt::format("The target is {} times the baseline plus {:.3g}.", factorText(affine.factor), affine.offset),
        {{"factor", Cell(affine.factor)}, {"offset", Cell(affine.offset)}}};
}

std::optional<Hint> columnLines(const Evidence& evidence) {
    if (evidence.rows() < 8 || evidence.columns() > Evidence::longestAxis || evidence.exclusions().columnLines ||
        (evidence.rows() >= 16 && evidence.sample() && deniesColumnLines(*evidence.sample())))
        return std::nullopt;
    const std::vector<Sums> columns = columnSumsOf(evidence);
    const auto eachFits = [&](Line (Sums::*fit)() const) {
        std::vector<Line> lines(columns.size());
        std::ranges::transform(columns, lines.begin(), fit);
        return leftBy(columns, fit) <= evidence.squares() / 15 && fits(evidence, lines);
    };
    if (eachFits(&Sums::offset))
        return Hint{HintKind::ColumnOffset, "Each column is off by its own constant. Check a bias."};
    const Sums all = totalOf(columns);
    if (all.isOfTarget(leftBy(columns, &Sums::scale), all.yy()) && eachFits(&Sums::scale))
        return Hint{HintKind::ColumnScale,
                    "Each column is off by its own factor. Check a norm weight or per-channel scales."};
    return std::nullopt;
}

} // namespace ts::detect
