// Floats that were saved as the integers of their bits, as is done for the types that NumPy lacks.

#include "core/cpu/CpuBackend.h"
#include "core/diagnosis/Detectors.h"
#include "core/tensor/Assembled.h"

#include <fmt/format.h>

namespace ts::detect {
namespace {

class Reinterpreted final : public Tensor {
public:
    Reinterpreted(TensorPtr bits, DType type) : Tensor(type, bits->shape()), m_bits(std::move(bits)) {}
    void readRange(Index first, Index count, std::byte* out) const override { m_bits->readRange(first, count, out); }

private:
    TensorPtr m_bits;
};

} // namespace

std::optional<Hint> bits(const TensorPtr& baseline, const TensorPtr& target, const Control& control) {
    const bool isTarget = isInteger(target->type());
    const TensorPtr& integers = isTarget ? target : baseline;
    const TensorPtr& floats = isTarget ? baseline : target;
    if (!isInteger(integers->type()) || integers->type() == DType::Bool || !isFloating(floats->type()))
        return std::nullopt;
    const auto start = [](const TensorPtr& tensor) {
        return narrowed(reshaped(tensor, {tensor->count()}), 0, 0, std::min<Index>(tensor->count(), 1 << 14));
    };
    // Within a tenth, which leaves room for the rounding of any type, and which a wrong type never comes near.
    const auto agree = [&](const Tensor& x, const Tensor& y) {
        const DiffSums sums = cpuBackend()->diff(x, y, {}, control);
        return sums.nonFiniteMismatch == 0 && 2 * sums.sumDD <= (sums.sumXX + sums.sumYY) / 100;
    };
    for (const DTypeInfo& info : allDTypes()) {
        if (!info.format || info.size != sizeOf(integers->type()))
            continue;
        const auto viewed = std::make_shared<Reinterpreted>(integers, info.type);
        if (agree(*start(floats), *start(viewed)) && agree(*floats, *viewed))
            return Hint{
                HintKind::Bits,
                fmt::format("The {}'s {} values are the bits of {}, and read so they match. Save them as {}.",
                            isTarget ? "target" : "baseline", integers->dtypeName(), info.name, info.name),
                {{"side", Cell(std::string_view(isTarget ? "target" : "baseline"))}, {"dtype", Cell(info.name)}}};
    }
    return std::nullopt;
}

} // namespace ts::detect
