#include "core/cpu/CpuBackend.h"
#include "core/quantised/Scaled.h"

namespace ts::quantised {
namespace {

class ScaledByInputs final : public Tensor {
public:
    ScaledByInputs(const Scaling& matrix, TensorPtr codes, const Tensor& scales, const Tensor& zeros)
        : Tensor(DType::F32, codes->shape()), m_codes(std::move(codes)), m_groups(matrix.groupsOf(0, shape()[0])),
          m_scales(floatsIn(scales, Box::whole(scales.shape()))), m_zeros(floatsIn(zeros, Box::whole(zeros.shape()))) {}

    void readRange(Index first, Index count, std::byte* out) const override {
        std::vector<std::uint8_t> codes(count);
        m_codes->readRange(first, count, reinterpret_cast<std::byte*>(codes.data()));
        const Index width = shape()[1];
        for (Index done = 0, length = 0; done < count; done += length) {
            const Index column = (first + done) % width;
            const Index figure = m_groups[(first + done) / width] * width + column;
            length = std::min(count - done, width - column);
            bestKernels().dequantise({.codes = &codes[done],
                                      .count = static_cast<std::size_t>(length),
                                      .scales = &m_scales[figure],
                                      .zeros = &m_zeros[figure]},
                                     reinterpret_cast<float*>(out) + done);
        }
    }

private:
    TensorPtr m_codes;
    std::vector<std::int32_t> m_groups;
    std::vector<float> m_scales;
    std::vector<float> m_zeros;
};

} // namespace

TensorPtr scaledByInputs(const Scaling& matrix, TensorPtr codes, const Tensor& scales, const Tensor& zeros) {
    constexpr Index mostLoaded = Index{1} << 23;
    if (scales.count() > mostLoaded || codes->shape()[0] > mostLoaded || !isFloating(scales.type()))
        return nullptr;
    return std::make_shared<ScaledByInputs>(matrix, std::move(codes), scales, zeros);
}

} // namespace ts::quantised
