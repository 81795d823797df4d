// fp8 and int8 with a scale for the tensor, each channel or each block.
#include "core/quantised/Blocks.h"
#include "core/quantised/Schemes.h"

namespace ts::quantised {

bool isScaledBytes(const Parts& parts) {
    // The fused weights of experts are called gate_up_proj and down_proj. Other pairs may be activations, whose scale
    // can mean anything.
    if (!parts.stem().ends_with("weight") && !parts.stem().ends_with("_proj"))
        return false;
    const TensorPtr codes = parts.find("");
    return codes && !codes->isQuantised() && sizeOf(codes->type()) == 1 &&
           (isFloating(codes->type()) || codes->type() == DType::I8);
}

TensorPtr readScaledBytes(const Parts& parts) {
    const TensorPtr codes = parts.need("");
    if (parts.find("_scale") && parts.find("_scale_inv"))
        parts.misfit("it has both a scale and an inverse scale");
    return inBlocks(parts,
                    {.name = codes->type() == DType::I8 ? "int8" : std::string(codes->dtypeName()),
                     .codes = codes,
                     .scales = parts.need(parts.find("_scale") ? "_scale" : "_scale_inv"), // both multiply
                     .zeros = zeroPointsOf(parts),
                     .groups = groupIndex(parts, "_g_idx", codes->shape().empty() ? 1 : codes->shape().back())},
                    statedBlocks(parts.settings()));
}

} // namespace ts::quantised
