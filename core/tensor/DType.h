#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

namespace ts {

/// The floating types come first, from most to fewest mantissa bits: the later of two is the one that ULPs are counted
/// in.
enum class DType {
    F64,
    F32,
    F16,
    BF16,
    F8E4M3Fn,
    F8E4M3Fnuz,
    F8E5M2,
    F8E5M2Fnuz,
    F8E8M0,
    I64,
    I32,
    I16,
    I8,
    U64,
    U32,
    U16,
    U8,
    Bool,
    C64,
    C128,
};

/// A binary floating-point format with a sign and subnormals.
struct FloatFormat {
    int mantissaBits;
    int minExponent; ///< of the smallest normal value
    double largest;
};

/// One row of the table of dtypes, with its spelling in each file format; empty where a format has none.
struct DTypeInfo {
    DType type;
    std::string_view name;
    std::size_t size;
    std::string_view torchName;
    std::string_view torchStorage;
    std::string_view safetensors;
    std::string_view numpy;
    std::optional<FloatFormat> format;
};

std::span<const DTypeInfo> allDTypes();
const DTypeInfo& infoOf(DType type);

/// The dtype whose `field` is `text`, as in findDType(&DTypeInfo::safetensors, "BF16").
std::optional<DType> findDType(std::string_view DTypeInfo::* field, std::string_view text);

inline std::size_t sizeOf(DType type) {
    return infoOf(type).size;
}

inline std::string_view nameOf(DType type) {
    return infoOf(type).name;
}

/// Integers and bool.
constexpr bool isInteger(DType type) {
    return type >= DType::I64 && type <= DType::Bool;
}

/// Whether float holds every value of the type.
constexpr bool fitsFloat(DType type) {
    return type > DType::F64 && type <= DType::F8E8M0;
}

constexpr bool isComplex(DType type) {
    return type == DType::C64 || type == DType::C128;
}

/// Real floating types.
constexpr bool isFloating(DType type) {
    return type <= DType::F8E8M0;
}

} // namespace ts
