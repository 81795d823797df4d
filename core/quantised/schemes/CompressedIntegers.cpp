// The packed integers of compressed-tensors, which llm-compressor writes.
#include "core/quantised/Blocks.h"
#include "core/quantised/Packing.h"
#include "core/quantised/Schemes.h"

#include <algorithm>

namespace ts::quantised {
namespace {

Shape statedShape(const Parts& parts) {
    const TensorPtr extents = parts.need("_shape", 1);
    Shape shape;
    if (isInteger(extents->type()) && extents->count() <= 8)
        for (const Wide extent : extents->valuesIn(0, extents->count()))
            shape.push_back(static_cast<Index>(std::min<Wide>(extent, 0x1p62L)));
    if (shape.size() < 2 || checkedCount(shape).value_or(0) == 0)
        parts.misfit("weight_shape holds no shape of a weight");
    return shape;
}

Index bitsOfPacked(const Parts& parts, const Shape& shape) {
    std::vector<Index> candidates;
    for (const Json& group : parts.settings()["config_groups"].items())
        candidates.push_back(std::clamp<Index>(group["weights"]["num_bits"].asInteger().value_or(4), 1, 8));
    candidates.insert(candidates.end(), {4, 8});
    for (Shape packed = shape; const Index bits : candidates) {
        packed.back() = packedLength(shape.back(), bits, DType::I32);
        if (parts.need("_packed")->shape() == packed)
            return bits;
    }
    parts.misfit(parts.described("_packed") + ", which is not a weight of shape " + toText(shape) + " in 4 or 8 bits");
}

} // namespace

bool isCompressedIntegers(const Parts& parts) {
    return parts.stem().ends_with("weight") && parts.has("_packed", DType::I32);
}

TensorPtr readCompressedIntegers(const Parts& parts) {
    const Shape shape = statedShape(parts);
    const Index bits = bitsOfPacked(parts, shape);
    Scaling scaling{.name = "int" + std::to_string(bits),
                    .codes = unpackedRows(parts.need("_packed"), bits, shape.back()),
                    .scales = parts.need("_scale"),
                    .zeros = zeroPointsOf(parts),
                    .groups = groupIndex(parts, "_g_idx", shape.back()),
                    .zero = static_cast<float>(1 << (bits - 1))};
    if (parts.has("_zero_point", DType::I32)) { // packed down the columns, and with the offset already in them
        Shape packed = parts.need("_scale", shape.size())->shape();
        const Index rows = packed.rbegin()[1];
        packed.rbegin()[1] = packedLength(rows, bits, DType::I32);
        parts.requireShape("_zero_point", packed, parts.described("_scale"));
        scaling.zeros = withLastAxesSwapped(unpackedRows(transposedWords(scaling.zeros), bits, rows));
        scaling.zero = 0;
    }
    return inBlocks(parts, std::move(scaling), statedBlocks(parts.settings()));
}

} // namespace ts::quantised
