#include "core/compare/FigureData.h"

#include "core/base/SplitMix.h"

#include <fmt/format.h>

#include <locale>
#include <set>

namespace ts {
namespace {

bool isBalanced(Index rows, Index columns) {
    return rows <= 5 * columns && columns <= 5 * rows;
}

} // namespace

Shape figureShape(const Shape& shape) {
    const Index count = countOf(shape);
    const Shape kept = squeezed(shape);
    if (count == 0 || kept.empty())
        return {1, count};
    if (isBalanced(count / kept.back(), kept.back()))
        return {count / kept.back(), kept.back()};
    auto rows = static_cast<Index>(std::sqrt(static_cast<Wide>(count)));
    while (count % rows != 0)
        --rows;
    return isBalanced(rows, count / rows) ? Shape{rows, count / rows} : Shape{1, count};
}

std::vector<Index> samplePositions(Index total, Index count) {
    // Floyd's algorithm: one draw for each position, however close count is to total.
    std::set<Index> chosen;
    for (Index limit = total - std::min(total, count); limit < total; ++limit)
        if (!chosen.insert(static_cast<Index>(splitMix(0, limit) % (limit + 1))).second)
            chosen.insert(limit);
    return {chosen.begin(), chosen.end()};
}

std::string figureFileName(std::size_t index, std::string_view name) {
    constexpr std::size_t longest = 200;
    std::string safe;
    bool inRun = false;
    for (const char c : name) {
        const bool kept = std::isalnum(c, std::locale::classic()) || c == '-';
        if (kept || !inRun)
            safe.push_back(kept ? c : '_');
        inRun = !kept;
    }
    return fmt::format("{:04}_{}.png", index, safe.substr(0, longest));
}

} // namespace ts
