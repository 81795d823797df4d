// MLX: affine integers, or MXFP4, NVFP4 and MXFP8, which have no biases.
#include "core/quantised/Blocks.h"
#include "core/quantised/NarrowTypes.h"
#include "core/quantised/Packing.h"
#include "core/quantised/Schemes.h"

#include <algorithm>

namespace ts::quantised {
namespace {

struct MlxLayout {
    Index bits;
    Index group;
};

/// The shapes give only the product of the two.
MlxLayout affineLayout(const Parts& parts, Index groupBits) {
    const std::string_view module = parts.stem().substr(0, std::max<std::size_t>(parts.stem().size(), 1) - 1);
    const Json& own = parts.settings()[module];
    const Json& settings = own.has("bits") ? own : parts.settings();
    const Index bits = settings["bits"].asInteger().value_or(0);
    if (const Index group = settings["group_size"].asInteger().value_or(0); bits > 0 && group > 0) {
        if (bits > 8 || groupBits % bits != 0 || groupBits / bits != group)
            parts.misfit(parts.described("weight") + " and " + parts.described("scales") + ", but the config says " +
                         std::to_string(bits) + " bits in groups of " + std::to_string(group));
        return {bits, group};
    }
    std::vector<MlxLayout> fitting;
    for (const Index group : {64, 32, 128})
        for (const Index each : {2, 3, 4, 5, 6, 8})
            if (each * group == groupBits)
                fitting.push_back({each, group});
    if (fitting.empty())
        parts.misfit(parts.described("weight") + " and " + parts.described("scales") + ", which MLX does not write");
    if (fitting.size() > 1)
        parts.warn({.file = parts.file(),
                    .cause = "the shapes of its MLX weights allow several group sizes, so MLX's default of 64 is taken",
                    .remedy = "put the model's config.json beside it"});
    return fitting.front();
}

} // namespace

bool isMlx(const Parts& parts) {
    return parts.has("weight", DType::U32);
}

TensorPtr readMlx(const Parts& parts) {
    const TensorPtr words = parts.need("weight");
    const TensorPtr scales = parts.need("scales", words->shape().size());
    const Shape& shape = words->shape();
    if (shape.empty() || !std::equal(shape.begin(), shape.end() - 1, scales->shape().begin()) ||
        32 * shape.back() % scales->shape().back() != 0)
        parts.misfit(parts.described("weight") + " and " + parts.described("scales"));
    const Index groupBits = 32 * shape.back() / scales->shape().back();
    Scaling scaling;
    MlxLayout layout{};
    if (scales->type() != DType::U8) {
        layout = affineLayout(parts, groupBits);
        scaling = {.name = "int" + std::to_string(layout.bits), .scales = scales, .biases = parts.need("biases")};
    } else if (groupBits == 4 * Index{16}) {
        layout = {4, 16};
        scaling = {
            .name = "nvfp4", .levels = e2m1().levels(), .scales = levelsOf(scales, levelsOfType(DType::F8E4M3Fn))};
    } else if (groupBits == 4 * Index{32}) {
        layout = {4, 32};
        scaling = {.name = "mxfp4", .levels = e2m1().levels(), .scales = scales};
    } else if (groupBits == 8 * Index{32}) {
        layout = {8, 32};
        scaling = {.name = "mxfp8", .levels = levelsOfType(DType::F8E4M3Fn), .scales = scales};
    } else {
        parts.misfit(parts.described("weight") + " and " + parts.described("scales") + ", which MLX does not write");
    }
    scaling.codes = unpackedRows(words, layout.bits, scales->shape().back() * layout.group);
    return inBlocks(parts, std::move(scaling), {{1, layout.group}});
}

} // namespace ts::quantised
