// AWQ in its GEMM layout: everything is transposed, and a word holds eight outputs in an interleaved order.
#include "core/quantised/Blocks.h"
#include "core/quantised/Packing.h"
#include "core/quantised/Schemes.h"

namespace ts::quantised {

bool isAwq(const Parts& parts) {
    const TensorPtr words = parts.find("qweight");
    const TensorPtr scales = parts.find("scales");
    return scales && scales->shape().size() == 2 && words->shape().size() == 2 &&
           scales->shape()[1] == 8 * words->shape()[1];
}

TensorPtr readAwq(const Parts& parts) {
    const auto codesOf = [&](std::string_view part) {
        return unpackedColumns(transposedWords(parts.need(part, 2, DType::I32)), {0, 4, 1, 5, 2, 6, 3, 7});
    };
    const TensorPtr scales = parts.need("scales");
    parts.requireShape("qzeros", {scales->shape()[0], scales->shape()[1] / 8}, parts.described("scales"));
    return inBlocks(parts,
                    {.name = "int4",
                     .codes = codesOf("qweight"),
                     .scales = withLastAxesSwapped(scales),
                     .zeros = codesOf("qzeros")},
                    statedBlocks(parts.settings()));
}

} // namespace ts::quantised
