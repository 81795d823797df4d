#include "core/quantised/Schemes.h"

namespace ts::quantised {

const std::vector<Scheme>& allSchemes() {
    constexpr std::string_view nf4 = ".quant_state.bitsandbytes__nf4";
    constexpr std::string_view fp4 = ".quant_state.bitsandbytes__fp4";
    const auto bitsAndBytes4 = [](std::vector<std::string_view> parts) {
        parts.insert(parts.end(), {"", ".absmax", ".nested_absmax", ".nested_quant_map"});
        return Scheme{std::move(parts), "", isBitsAndBytes4, readBitsAndBytes4, true};
    };
    // A scheme has a further row where the loss of its first part would otherwise go unnoticed.
    static const std::vector<Scheme> schemes{
        {{"_scale", "", "_zero_point", "_g_idx"}, "", isScaledBytes, readScaledBytes},
        {{"_scale_inv", "", "_zero_point", "_g_idx"}, "", isScaledBytes, readScaledBytes},
        {{"_packed", "_scale", "_shape", "_zero_point", "_g_idx"}, "", isCompressedIntegers, readCompressedIntegers},
        {{"_packed", "_scale", "_global_scale"}, "", isCompressedFp4, readCompressedFp4},
        {{"_scale_2", "", "_scale"}, "", isModelOptFp4, readModelOptFp4},
        {{"_blocks", "_scales"}, "", isGptOss, readGptOss},
        {{"qweight", "scales", "qzeros"}, "weight", isAwq, readAwq, true},
        {{"qweight", "scales", "qzeros", "g_idx"}, "weight", isGptq, readGptq, true},
        bitsAndBytes4({nf4, ".quant_map"}),
        bitsAndBytes4({fp4, ".quant_map"}),
        bitsAndBytes4({".quant_map", nf4, fp4}),
        {{"SCB", "weight", "weight_format"}, "weight", isBitsAndBytes8, readBitsAndBytes8, true},
        {{"weight_format", "weight", "SCB"}, "weight", isBitsAndBytes8, readBitsAndBytes8, true},
        {{"scales", "weight", "biases"}, "weight", isMlx, readMlx, true},
    };
    return schemes;
}

} // namespace ts::quantised
