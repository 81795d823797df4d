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
        case DType::I8: appendNumber(bytes, static_cast<std::int8_t>(value)); break;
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

MaskedPair::MaskedPair(Index rows, DType targetType) {
    constexpr Index columns = 48;
    std::vector<double> x = gaussian(rows * columns, 1);
    std::vector<double> y = x;
    std::vector<Gap> gaps(rows);
    for (Index row = 0; row < rows; ++row) {
        gaps[row] = row % 11 == 7 ? Gap::Padding : Gap::None;
        for (Index at = row * columns + row % columns + 1; at < (row + 1) * columns; ++at) {
            x[at] += std::array{-1e4, -1e9, -3e38, -inf}[row % 4];
            y[at] += std::array{-65504.0, -inf, -1e4}[row % 3];
        }
        if (row % 13 == 5)
            y[row * columns] = row % 2 == 0 ? -1e4 : notANumber;
    }
    baseline = tensorOf({rows, columns}, x);
    target = tensorOf({rows, columns}, y, targetType);
    omission = {-9000, std::make_shared<const std::vector<Gap>>(std::move(gaps)), columns};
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
