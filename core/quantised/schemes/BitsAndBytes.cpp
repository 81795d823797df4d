// bitsandbytes: NF4 and FP4 in blocks of the flattened weight, and int8 by rows.
#include "core/quantised/Blocks.h"
#include "core/quantised/Packing.h"
#include "core/quantised/Schemes.h"
#include "core/tensor/StoredTensor.h"

namespace ts::quantised {
namespace {

Json quantState(const Parts& parts, const std::string& type) {
    const std::string ending = ".quant_state.bitsandbytes__" + type;
    const TensorPtr bytes = parts.need(ending, 1, DType::U8);
    if (bytes->count() > 1 << 16)
        parts.misfit(parts.described(ending) + ", which is too long");
    std::string text(bytes->count(), '\0');
    bytes->readRange(0, bytes->count(), reinterpret_cast<std::byte*>(text.data()));
    try {
        return Json::parseForeign(std::move(text), parts.file());
    } catch (const Error&) {
        parts.misfit("its quant_state is no JSON");
    }
}

/// A part that must have one value for each block of `count` values, flattened.
TensorPtr onePerBlock(const Parts& parts, std::string_view ending, Index count, Index blockSize) {
    if (blockSize < 1 || blockSize > Index{1} << 32)
        parts.misfit("its quant_state has the block size " + std::to_string(blockSize));
    parts.requireShape(ending, {divideUp(count, blockSize)},
                       "there are " + std::to_string(count) + " values in blocks of " + std::to_string(blockSize));
    return parts.need(ending);
}

TensorPtr absmaxOf(const Parts& parts, const Json& state, Index count) {
    TensorPtr absmax = onePerBlock(parts, ".absmax", count, state.member("blocksize").integer());
    if (!parts.find(".nested_absmax") && absmax->type() != DType::U8)
        return absmax;
    const Index blockSize = state.member("nested_blocksize").integer();
    const TensorPtr scales = onePerBlock(parts, ".nested_absmax", absmax->count(), blockSize);
    std::string offset;
    appendNumber(offset, static_cast<float>(state.member("nested_offset").number()));
    return scaled({.name = "f32",
                   .codes = parts.need(".absmax", 1, DType::U8),
                   .levels = parts.numbers(".nested_quant_map", 256),
                   .scales = scales,
                   .biases = storedTensor(bytesInMemory(offset), {.shape = scales->shape(), .strides = {0}}),
                   .block = {blockSize}});
}

} // namespace

bool isBitsAndBytes4(const Parts& parts) {
    return parts.find("") != nullptr;
}

TensorPtr readBitsAndBytes4(const Parts& parts) try {
    const std::string type = parts.find(".quant_state.bitsandbytes__fp4") ? "fp4" : "nf4";
    const Json state = quantState(parts, type);
    const Shape shape = state.member("shape").integers();
    const Index count = shape.size() > 64 ? 0 : checkedCount(shape).value_or(0);
    const TensorPtr stored = parts.need("");
    if (stored->isQuantised() || stored->count() != packedLength(count, 4, stored->type()))
        parts.misfit(parts.described("") + ", which does not hold 4 bits for each value of " + toText(shape));
    const Index blockSize = state.member("blocksize").integer();
    return reshaped(scaled({.name = type + "/g" + std::to_string(blockSize),
                            .codes = unpackedRows(reshaped(stored, {stored->count()}), 4, count, true),
                            .levels = parts.numbers(".quant_map", 16),
                            .scales = absmaxOf(parts, state, count),
                            .block = {blockSize}}),
                    shape);
} catch (const Json::Misfit& wrong) {
    parts.misfit("its quant_state has no sound '" + wrong.key + "'");
}

bool isBitsAndBytes8(const Parts& parts) {
    return parts.has("weight", DType::I8);
}

TensorPtr readBitsAndBytes8(const Parts& parts) {
    const TensorPtr codes = parts.need("weight", 2);
    if (parts.find("weight_format") && parts.numbers("weight_format", 1).front() != 0)
        throw Error({.file = parts.file(),
                     .cause = "its weight_format says that the codes are tiled for a GPU, which is not read",
                     .remedy = "save it again with a newer bitsandbytes"});
    parts.requireShape("SCB", {codes->shape()[0]}, parts.described("weight"));
    return inBlocks(parts, {.name = "int8", .codes = codes, .scales = parts.need("SCB"), .divisor = 127}, {});
}

} // namespace ts::quantised
