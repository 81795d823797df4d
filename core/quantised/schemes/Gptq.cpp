// GPTQ, as AutoGPTQ and GPTQModel store it: everything is transposed.
#include "core/quantised/Blocks.h"
#include "core/quantised/Packing.h"
#include "core/quantised/Schemes.h"

namespace ts::quantised {
namespace {

Index gptqBits(const Parts& parts, const Shape& scales) {
    for (const Index bits : {4, 8, 2, 3})
        if (parts.need("qzeros", 2, DType::I32)->shape() ==
                Shape{scales[0], packedLength(scales[1], bits, DType::I32)} &&
            (scales[1] >= 32 || parts.settings()["bits"].asInteger().value_or(bits) == bits))
            return bits;
    parts.misfit(parts.described("qzeros") + " and " + parts.described("scales") + ", which is not 2, 3, 4 or 8 bits");
}

} // namespace

bool isGptq(const Parts& parts) {
    return parts.find("scales") || parts.find("qzeros");
}

TensorPtr readGptq(const Parts& parts) {
    const TensorPtr words = parts.need("qweight", 2, DType::I32);
    const TensorPtr scales = parts.need("scales", 2);
    const Index rows = scales->shape()[1];
    if (words->shape()[1] != rows)
        parts.misfit(parts.described("qweight") + " and " + parts.described("scales") +
                     ", which is the layout of neither GPTQ nor AWQ's GEMM");
    const Index bits = gptqBits(parts, scales->shape());
    const TensorPtr groups = parts.find("g_idx");
    const Index columns = groups && packedLength(groups->count(), bits, DType::I32) == words->shape()[0]
                              ? groups->count()
                              : words->shape()[0] * 32 / bits;

    // The first version stores each zero point less one.
    const Json& settings = parts.settings();
    const Json& format = settings[settings.has("checkpoint_format") ? "checkpoint_format" : "format"];
    const Index offset = format.spelling() == "gptq_v2" ? 0 : 1;
    std::vector<float> zeros(std::size_t{1} << bits);
    for (Index code = 0; code < std::ssize(zeros); ++code)
        zeros[code] = static_cast<float>((code + offset) % std::ssize(zeros));
    const TensorPtr zeroPoints = levelsOf(unpackedRows(parts.need("qzeros"), bits, rows), zeros);
    Scaling scaling{.name = "int" + std::to_string(bits),
                    .codes = unpackedRows(transposedWords(words), bits, columns),
                    .scales = withLastAxesSwapped(scales),
                    .zeros = withLastAxesSwapped(zeroPoints),
                    .groups = groupIndex(parts, "g_idx", columns)};
    if (bits == 4 && columns % 8 == 0)
        scaling.inFileOrder = [=](const Scaling& weight) {
            return scaledByInputs(weight, unpackedColumns(words, lowestFirst), *scales, *zeroPoints);
        };
    return inBlocks(parts, std::move(scaling), statedBlocks(settings));
}

} // namespace ts::quantised
