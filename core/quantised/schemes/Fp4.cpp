// NVFP4 and MXFP4, as compressed-tensors, ModelOpt and gpt-oss store them.
#include "core/quantised/Blocks.h"
#include "core/quantised/NarrowTypes.h"
#include "core/quantised/Packing.h"
#include "core/quantised/Schemes.h"

namespace ts::quantised {
namespace {

Scaling fp4Scaling(const Parts& parts, std::string_view codes, const char* name) {
    const TensorPtr bytes = parts.need(codes);
    if (bytes->shape().size() < 2)
        parts.misfit(parts.described(codes) + ", which is no matrix");
    return {.name = name,
            .codes = unpackedRows(bytes, 4, 2 * bytes->shape().back()),
            .levels = e2m1().levels(),
            .scales = parts.need("_scale")};
}

Scaling nvfp4Scaling(const Parts& parts, std::string_view codes) {
    Scaling scaling = fp4Scaling(parts, codes, "nvfp4");
    if (parts.has("_scale", DType::U8)) // the bytes of fp8 here, and no exponents
        scaling.scales = levelsOf(scaling.scales, levelsOfType(DType::F8E4M3Fn));
    return scaling;
}

} // namespace

bool isCompressedFp4(const Parts& parts) {
    return parts.stem().ends_with("weight") && parts.has("_packed", DType::U8);
}

TensorPtr readCompressedFp4(const Parts& parts) {
    if (!parts.find("_global_scale")) {
        if (parts.has("_scale", DType::F8E4M3Fn))
            parts.misfit("it has the scales of NVFP4, but weight_global_scale is missing");
        return inBlocks(parts, fp4Scaling(parts, "_packed", "mxfp4"), {{1, 32}});
    }
    Scaling scaling = nvfp4Scaling(parts, "_packed");
    scaling.divisor = parts.numbers("_global_scale", 1).front();
    return inBlocks(parts, std::move(scaling), {{1, 16}});
}

bool isModelOptFp4(const Parts& parts) {
    return parts.has("", DType::U8);
}

TensorPtr readModelOptFp4(const Parts& parts) {
    Scaling scaling = nvfp4Scaling(parts, "");
    scaling.factor = parts.numbers("_scale_2", 1).front();
    return inBlocks(parts, std::move(scaling), {{1, 16}});
}

bool isGptOss(const Parts& parts) {
    return parts.has("_blocks", DType::U8) && parts.has("_scales", DType::U8);
}

TensorPtr readGptOss(const Parts& parts) {
    const TensorPtr scales = parts.need("_scales");
    Shape shape = scales->shape();
    shape.push_back(16);
    if (shape.size() < 3)
        parts.misfit(parts.described("_scales") + ", which is no matrix");
    parts.requireShape("_blocks", shape, parts.described("_scales"));
    Shape block(shape.size() - 1, 1);
    block.rbegin()[1] = 32;
    const TensorPtr bytes = parts.need("_blocks");
    const auto inFileOrder = [=](const Scaling& weight) {
        return scaled({.name = weight.name,
                       .codes = unpackedRows(reshaped(bytes, {bytes->count()}), 4, 2 * bytes->count()),
                       .levels = weight.levels,
                       .scales = reshaped(scales, {scales->count()}),
                       .block = {32}});
    };
    return scaled({.name = "mxfp4/g32",
                   .codes = unpackedColumns(transposedWords(asWords(bytes)), lowestFirst),
                   .levels = e2m1().levels(),
                   .scales = withLastAxesSwapped(scales),
                   .block = block,
                   .inFileOrder = inFileOrder});
}

} // namespace ts::quantised
