// AWQ in its GEMM layout: everything is transposed, and a word holds eight outputs in an interleaved order.
#include "core/quantised/Blocks.h"
#include "core/quantised/Packing.h"
#include "core/quantised/Schemes.h"
#include "core/tensor/Assembled.h"

namespace ts::quantised {

bool isAwq(const Parts& parts) {
    const TensorPtr words = parts.find("qweight");
    const TensorPtr scales = parts.find("scales");
    return scales && scales->shape().size() == 2 && words->shape().size() == 2 &&
           scales->shape()[1] == 8 * words->shape()[1];
}

TensorPtr readAwq(const Parts& parts) {
    constexpr NibbleOrder interleaved{0, 4, 1, 5, 2, 6, 3, 7};
    const TensorPtr words = parts.need("qweight", 2, DType::I32);
    const TensorPtr zeros = parts.need("qzeros", 2, DType::I32);
    const TensorPtr scales = parts.need("scales");
    const Index rows = scales->shape()[1];
    parts.requireShape("qzeros", {scales->shape()[0], rows / 8}, parts.described("scales"));
    const auto inFileOrder = [=](const Scaling& weight) {
        // The outputs stay interleaved, and the scales are brought into that order.
        const TensorPtr reordered = permuted(reshaped(scales, {scales->count() / 8, 4, 2}), {0, 2, 1});
        return scaledByInputs(weight, unpackedRows(words, 4, rows), *reordered, *unpackedRows(zeros, 4, rows));
    };
    return inBlocks(parts,
                    {.name = "int4",
                     .codes = unpackedColumns(transposedWords(words), interleaved),
                     .scales = withLastAxesSwapped(scales),
                     .zeros = unpackedColumns(transposedWords(zeros), interleaved),
                     .inFileOrder = inFileOrder},
                    statedBlocks(parts.settings()));
}

} // namespace ts::quantised
