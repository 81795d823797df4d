#include "tests/support/Tensors.h"

#include "core/base/SplitMix.h"
#include "core/tensor/StoredTensor.h"

#include <cmath>
#include <numbers>
#include <numeric>

namespace ts::test {

std::vector<double> gaussian(Index count, std::uint64_t seed) {
    const auto uniform = [seed](Index i) { return std::ldexp((splitMix(seed << 32U, i) >> 11U) + 1, -53); };
    std::vector<double> values(count);
    for (Index i = 0; i < count; ++i)
        values[i] = std::sqrt(-2 * std::log(uniform(2 * i))) * std::cos(2 * std::numbers::pi * uniform(2 * i + 1));
    return values;
}

std::vector<double> counting(Index count) {
    std::vector<double> values(count);
    std::iota(values.begin(), values.end(), 0.0);
    return values;
}

TensorPtr tensorOf(const Shape& shape, const std::vector<double>& values, DType type) {
    std::string bytes;
    for (const double value : values) {
        switch (type) {
        case DType::F64: appendNumber(bytes, value); break;
        case DType::F32: appendNumber(bytes, static_cast<float>(value)); break;
        case DType::F16: appendNumber(bytes, floatToHalf(static_cast<float>(value))); break;
        case DType::BF16: appendNumber(bytes, floatToBfloat(static_cast<float>(value))); break;
        case DType::I32: appendNumber(bytes, static_cast<std::int32_t>(value)); break;
        case DType::I64: appendNumber(bytes, static_cast<std::int64_t>(value)); break;
        default: throw std::invalid_argument("tensorOf cannot make " + std::string(nameOf(type)));
        }
    }
    return storedTensor(bytesInMemory(std::move(bytes)), {.type = type, .shape = shape});
}

TensorPtr randomBits(DType type, Index count, std::uint64_t seed) {
    std::string bytes(count * sizeOf(type), '\0');
    for (std::size_t i = 0; i < bytes.size(); ++i)
        bytes[i] = static_cast<char>(splitMix(seed << 32U, i) & (type == DType::Bool ? 1U : 255U));
    return storedTensor(bytesInMemory(std::move(bytes)), {.type = type, .shape = {count}});
}

std::vector<double> valuesOf(const Tensor& tensor) {
    const std::vector<Wide> values = tensor.valuesIn(0, tensor.count());
    return {values.begin(), values.end()};
}

std::string bytesOf(const Tensor& tensor) {
    std::string bytes(tensor.count() * sizeOf(tensor.type()), '\0');
    tensor.readRange(0, tensor.count(), reinterpret_cast<std::byte*>(bytes.data()));
    return bytes;
}

} // namespace ts::test
