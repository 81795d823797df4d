#include "core/diagnosis/RoundingLimit.h"

#include "core/compute/Chunks.h"
#include "core/cpu/CpuBackend.h"
#include "core/diagnosis/Scheme.h"

#include <algorithm>
#include <bit>

namespace ts {
namespace {

/// 0 unless a narrower type holds all its values. Most tensors show that none does within their first few.
double limitOfValues(const Tensor& tensor, const Control& control) {
    bool isBfloat = true;
    bool isHalf = true;
    Index fractions = 0;
    ChunkBuffer buffer;
    std::vector<double> values;
    for (Index first = 0; first < tensor.count(); first += std::ssize(values)) {
        control.check();
        values.resize(std::min(std::clamp<Index>(first * 8, 64, 1 << 15), tensor.count() - first));
        bestKernels().widen(buffer.read(tensor, first, std::ssize(values)), values.data());
        for (const double value : values) {
            if (!std::isfinite(value))
                continue;
            const auto narrow = static_cast<float>(value);
            const auto bits = std::bit_cast<std::uint32_t>(narrow);
            const float magnitude = std::abs(narrow);
            isBfloat = isBfloat && narrow == value && (bits & 0xFFFFU) == 0;
            // Adding a half rounds a subnormal of f16 to its steps.
            isHalf = isHalf && narrow == value && magnitude <= 65504 && (bits & 0x1FFFU) == 0 &&
                     (magnitude >= 0x1p-14F || (magnitude + 0.5F) - 0.5F == magnitude);
            if (!isBfloat && !isHalf)
                return 0;
            fractions += fractions < 16 && value != std::floor(value) ? 1 : 0;
        }
    }
    return fractions < 16 ? 0 : isBfloat ? bfloatLimit : halfLimit;
}

double limitOfCodes(std::string_view dtype) {
    switch (Scheme(dtype).bits()) {
    case 1:
    case 2: return 0.75;
    case 3: return 0.375;
    case 4: return 0.25;
    default: return 0x1p-3;
    }
}

} // namespace

double roundingLimitOf(const Tensor& tensor) {
    if (tensor.isQuantised() && !isInteger(tensor.type()))
        return limitOfCodes(tensor.dtypeName());
    switch (tensor.type()) {
    case DType::F64:
    case DType::C128: return 0x1p-40;
    case DType::F32:
    case DType::C64: return 0x1p-16;
    case DType::F16: return halfLimit;
    case DType::BF16: return bfloatLimit;
    default: return isInteger(tensor.type()) ? 0 : 0x1p-3;
    }
}

double roundingLimitOf(const Tensor& baseline, const Tensor& target, const Control& control) {
    double limit = std::max(roundingLimitOf(baseline), roundingLimitOf(target));
    for (const Tensor* side : {&target, &baseline})
        if (limit < bfloatLimit && side->type() <= DType::F32)
            limit = std::max(limit, limitOfValues(*side, control));
    return limit;
}

} // namespace ts
