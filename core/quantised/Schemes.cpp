#include "core/quantised/Schemes.h"

namespace ts::quantised {

const std::vector<Scheme>& allSchemes() {
    const auto bitsAndBytes4 = [](std::string_view state) {
        return Scheme{{state, "", ".absmax", ".quant_map", ".nested_absmax", ".nested_quant_map"},
                      "",
                      isBitsAndBytes4,
                      readBitsAndBytes4};
    };
    static const std::vector<Scheme> schemes{
        {{"_scale", "", "_zero_point", "_g_idx"}, "", isScaledBytes, readScaledBytes},
        {{"_scale_inv", "", "_zero_point", "_g_idx"}, "", isScaledBytes, readScaledBytes},
        {{"_packed", "_scale", "_shape", "_zero_point", "_g_idx"}, "", isCompressedIntegers, readCompressedIntegers},
        {{"_packed", "_scale", "_global_scale"}, "", isCompressedFp4, readCompressedFp4},
        {{"_scale_2", "", "_scale"}, "", isModelOptFp4, readModelOptFp4},
        {{"_blocks", "_scales"}, "", isGptOss, readGptOss},
        {{"qweight", "scales", "qzeros"}, "weight", isAwq, readAwq},
        {{"qweight", "scales", "qzeros", "g_idx"}, "weight", isGptq, readGptq},
        bitsAndBytes4(".quant_state.bitsandbytes__nf4"),
        bitsAndBytes4(".quant_state.bitsandbytes__fp4"),
        {{"SCB", "weight", "weight_format"}, "weight", isBitsAndBytes8, readBitsAndBytes8},
        {{"scales", "weight", "biases"}, "weight", isMlx, readMlx},
    };
    return schemes;
}

} // namespace ts::quantised
