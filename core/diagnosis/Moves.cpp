#include "core/diagnosis/Moves.h"

#include "core/tensor/Views.h"

#include <algorithm>

namespace ts {

Evidence::Guess movedAlong(const Evidence& evidence, std::size_t axis, Shape moves) {
    const Shape folded = foldedAround(evidence.shape(), axis);
    const auto [back, forth] = std::ranges::minmax(moves);
    return [&evidence, length = folded[1], inner = folded[2], back = std::min<Index>(back, 0),
            forth = std::max<Index>(forth, 0), moves = std::move(moves)](const Block& block, double* out) {
        // Short runs come from one read if they lie close together.
        const Index low = std::max<Index>(block.first + back * inner, 0);
        const Index high = std::min(block.first + block.size() + forth * inner, evidence.count());
        Evidence::Buffer buffer;
        const bool isNear = inner < 64 && high - low <= block.size() + (1 << 16);
        const double* const near = isNear ? evidence.xFrom(low, high - low, buffer) : nullptr;
        Index index = block.first / inner % length;
        std::size_t turn = index % moves.size();
        for (Index at = 0, left = inner - block.first % inner; at < block.size(); left = inner) {
            const Index count = std::min(left, block.size() - at);
            const Index from = block.first + at + moves[turn] * inner;
            if (index + moves[turn] < 0 || index + moves[turn] >= length)
                std::fill_n(out + at, count, std::numeric_limits<double>::quiet_NaN());
            else if (!near)
                readDoubles(*evidence.x(), from, count, out + at);
            else if (count == 1)
                out[at] = near[from - low];
            else
                std::copy_n(near + (from - low), count, out + at);
            at += count;
            index = index + 1 == length ? 0 : index + 1;
            turn = turn + 1 == moves.size() ? 0 : turn + 1;
        }
    };
}

std::vector<Index> headWidths(Index length) {
    std::vector<Index> widths;
    for (Index width = 8; width <= 256; width += 2)
        if (length % width == 0)
            widths.push_back(width);
    return widths;
}

} // namespace ts
