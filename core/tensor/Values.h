#pragma once

#include "core/tensor/DType.h"

#include <complex>
#include <cstdint>
#include <string>

namespace ts {

/// Holds every value of every dtype exactly, 64-bit integers included, and their squares without overflow.
using Wide = long double;

/// Elements in memory, in their stored dtype. They need not be aligned.
struct Values {
    const std::byte* data = nullptr;
    DType type = DType::F32;
    std::size_t count = 0;

    Values part(std::size_t first, std::size_t length) const { return {data + first * sizeOf(type), type, length}; }
};

/// Converts to numbers: bool to 0 or 1, and a complex value to its magnitude. T is float, double or Wide.
template <class T> void decode(Values values, T* out);
Wide valueAt(Values values, std::size_t index);
/// Both parts of a complex value. A real one has no imaginary part.
std::complex<double> complexAt(Values values, std::size_t index);

float halfToFloat(std::uint16_t bits);
/// These two round to nearest, ties to even.
std::uint16_t floatToHalf(float value);
std::uint16_t floatToBfloat(float value);

/// The signed number of steps of `format` from zero to the value nearest to `value` (ties to even), which is clamped to
/// the format's finite range.
std::int64_t ordinalIn(const FloatFormat& format, double value);

/// The shortest text from which a value of `type` is recovered exactly.
std::string exactText(Wide value, DType type);

} // namespace ts
