#include "core/tensor/Values.h"

#include "core/base/Bytes.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace ts {
namespace {

static_assert(std::numeric_limits<Wide>::digits >= 64 && std::numeric_limits<Wide>::max_exponent >= 4096);

constexpr float notANumber = std::numeric_limits<float>::quiet_NaN();

float byteToFloat(DType type, unsigned byte) {
    const unsigned magnitude = byte & 0x7FU;
    if (type == DType::F8E8M0)
        return byte == 0xFF ? notANumber : std::ldexp(1.0F, static_cast<int>(byte) - 127);
    if (type == DType::F8E5M2)
        return halfToFloat(static_cast<std::uint16_t>(byte << 8U));
    if (type == DType::F8E4M3Fn ? magnitude == 0x7F : byte == 0x80)
        return notANumber;
    const FloatFormat format = *infoOf(type).format;
    const int one = 1 << format.mantissaBits;
    const int exponent = static_cast<int>(magnitude) / one;
    const int mantissa = static_cast<int>(magnitude) % one + (exponent > 0 ? one : 0);
    const float value =
        std::ldexp(static_cast<float>(mantissa), format.minExponent + std::max(exponent - 1, 0) - format.mantissaBits);
    return byte & 0x80U ? -value : value;
}

const std::array<float, 256>& byteTable(DType type) {
    constexpr int first = static_cast<int>(DType::F8E4M3Fn);
    static const auto tables = [] {
        std::array<std::array<float, 256>, static_cast<int>(DType::F8E8M0) - first + 1> result{};
        for (std::size_t kind = 0; kind < result.size(); ++kind)
            for (unsigned byte = 0; byte < 256; ++byte)
                result[kind][byte] = byteToFloat(static_cast<DType>(first + kind), byte);
        return result;
    }();
    return tables[static_cast<int>(type) - first];
}

template <class Stored, class T, class Convert = std::identity> void each(Values values, T* out, Convert convert = {}) {
    for (std::size_t i = 0; i < values.count; ++i)
        out[i] = static_cast<T>(convert(load<Stored>(values.data + i * sizeof(Stored))));
}

template <class Part> double magnitudeOf(std::array<Part, 2> parts) {
    return std::hypot(static_cast<double>(parts[0]), static_cast<double>(parts[1]));
}

template <class... Arguments> std::string toChars(Arguments... arguments) {
    std::array<char, 64> text{};
    return {text.data(), std::to_chars(text.data(), text.data() + text.size(), arguments...).ptr};
}

} // namespace

template <class T> void decode(Values values, T* out) {
    switch (values.type) {
    case DType::F64: return each<double>(values, out);
    case DType::F32: return each<float>(values, out);
    case DType::F16: return each<std::uint16_t>(values, out, halfToFloat);
    case DType::BF16:
        return each<std::uint16_t>(values, out, [](std::uint32_t bits) { return std::bit_cast<float>(bits << 16U); });
    case DType::I64: return each<std::int64_t>(values, out);
    case DType::I32: return each<std::int32_t>(values, out);
    case DType::I16: return each<std::int16_t>(values, out);
    case DType::I8: return each<std::int8_t>(values, out);
    case DType::U64: return each<std::uint64_t>(values, out);
    case DType::U32: return each<std::uint32_t>(values, out);
    case DType::U16: return each<std::uint16_t>(values, out);
    case DType::U8: return each<std::uint8_t>(values, out);
    case DType::Bool: return each<std::uint8_t>(values, out, [](std::uint8_t byte) { return byte != 0; });
    case DType::C64: return each<std::array<float, 2>>(values, out, magnitudeOf<float>);
    case DType::C128: return each<std::array<double, 2>>(values, out, magnitudeOf<double>);
    default:
        return each<std::uint8_t>(values, out,
                                  [&decoded = byteTable(values.type)](std::uint8_t b) { return decoded[b]; });
    }
}

template void decode(Values, float*);
template void decode(Values, double*);
template void decode(Values, Wide*);

Wide valueAt(Values values, std::size_t index) {
    Wide value = 0;
    decode(values.part(index, 1), &value);
    return value;
}

std::complex<double> complexAt(Values values, std::size_t index) {
    if (!isComplex(values.type))
        return static_cast<double>(valueAt(values, index));
    std::array<double, 2> parts{};
    decode({values.part(index, 1).data, values.type == DType::C64 ? DType::F32 : DType::F64, 2}, parts.data());
    return {parts[0], parts[1]};
}

float halfToFloat(std::uint16_t bits) {
    const std::uint32_t magnitude = bits & 0x7FFFU;
    float value = 0;
    if (magnitude >= 0x7C00)
        value = magnitude == 0x7C00 ? std::numeric_limits<float>::infinity() : notANumber;
    else if (magnitude < 0x400)
        value = static_cast<float>(magnitude) * 0x1p-24F;
    else
        value = std::bit_cast<float>((magnitude << 13U) + (112U << 23U));
    return bits & 0x8000U ? -value : value;
}

std::uint16_t floatToHalf(float value) {
    if (std::isnan(value))
        return 0x7E00;
    const std::int64_t magnitude =
        std::abs(value) >= 65520 ? 0x7C00 : ordinalIn(*infoOf(DType::F16).format, std::abs(value));
    return static_cast<std::uint16_t>(magnitude + (std::signbit(value) ? 0x8000 : 0));
}

std::uint16_t floatToBfloat(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    return static_cast<std::uint16_t>(std::isnan(value) ? 0x7FC0 : (bits + 0x7FFF + (bits >> 16U & 1U)) >> 16U);
}

std::int64_t ordinalIn(const FloatFormat& format, double value) {
    const double magnitude = std::min(std::abs(value), format.largest);
    if (magnitude == 0)
        return 0;
    const int exponent = std::max(std::ilogb(magnitude), format.minExponent);
    const std::int64_t steps = std::llrint(std::ldexp(magnitude, format.mantissaBits - exponent)) +
                               (std::int64_t{exponent - format.minExponent} << format.mantissaBits);
    return value < 0 ? -steps : steps;
}

std::string exactText(Wide value, DType type) {
    if (std::isnan(value))
        return "nan";
    if (isInteger(type) && std::isfinite(value))
        return toChars(value, std::chars_format::fixed, 0);
    if (type == DType::F64 || !isFloating(type))
        return toChars(static_cast<double>(value));
    return toChars(static_cast<float>(value));
}

} // namespace ts
