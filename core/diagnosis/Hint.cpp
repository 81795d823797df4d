#include "core/diagnosis/Hint.h"

#include <algorithm>
#include <array>

namespace ts {

std::string_view keyOf(HintKind kind) {
    constexpr std::array keys{"nonfinite",     "underflow",    "clipped",     "scale", "offset",      "affine",
                              "column_offset", "column_scale", "transpose",   "shift", "rope_layout", "permutation",
                              "rotation",      "tile",         "slices",      "mask",  "swamped",     "bits",
                              "reordered",     "row_scale",    "block_scale", "lean"};
    static_assert(keys.size() == static_cast<std::size_t>(HintKind::Last) + 1);
    return keys[static_cast<std::size_t>(kind)];
}

std::optional<double> Hint::number(std::string_view key) const {
    const auto found = std::ranges::find(fields, key, &decltype(fields)::value_type::first);
    const Cell* cell = found == fields.end() ? nullptr : std::get_if<Cell>(&found->second);
    return cell ? cell->number() : std::nullopt;
}

std::optional<Index> Hint::index(std::string_view key) const {
    const std::optional<double> value = number(key);
    return value >= 0 && value < 0x1p62 ? std::optional(static_cast<Index>(*value)) : std::nullopt;
}

Shape shortList(Shape indices) {
    indices.resize(std::min<std::size_t>(indices.size(), 64));
    return indices;
}

std::vector<Box> slicesAt(const Shape& shape, std::size_t axis, const Shape& indices) {
    std::vector<Box> boxes;
    for (const Index index : indices) {
        if (!boxes.empty() && boxes.back().start[axis] + boxes.back().extent[axis] == index) {
            ++boxes.back().extent[axis];
        } else if (boxes.size() < 512) {
            boxes.push_back(Box::whole(shape));
            boxes.back().start[axis] = index;
            boxes.back().extent[axis] = 1;
        }
    }
    return boxes;
}

} // namespace ts
