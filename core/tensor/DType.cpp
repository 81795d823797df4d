#include "core/tensor/DType.h"

#include <array>
#include <limits>

namespace ts {
namespace {

using enum DType;

constexpr std::array<DTypeInfo, 20> table{{
    {F64, "f64", 8, "float64", "Double", "F64", "f8", FloatFormat{52, -1022, std::numeric_limits<double>::max()}},
    {F32, "f32", 4, "float32", "Float", "F32", "f4", FloatFormat{23, -126, std::numeric_limits<float>::max()}},
    {F16, "f16", 2, "float16", "Half", "F16", "f2", FloatFormat{10, -14, 65504}},
    {BF16, "bf16", 2, "bfloat16", "BFloat16", "BF16", "V2", FloatFormat{7, -126, 0x1.FEp127}},
    {F8E4M3Fn, "f8_e4m3fn", 1, "float8_e4m3fn", "Float8_e4m3fn", "F8_E4M3", "", FloatFormat{3, -6, 448}},
    {F8E4M3Fnuz, "f8_e4m3fnuz", 1, "float8_e4m3fnuz", "Float8_e4m3fnuz", "F8_E4M3FNUZ", "", FloatFormat{3, -7, 240}},
    {F8E5M2, "f8_e5m2", 1, "float8_e5m2", "Float8_e5m2", "F8_E5M2", "f1", FloatFormat{2, -14, 57344}},
    {F8E5M2Fnuz, "f8_e5m2fnuz", 1, "float8_e5m2fnuz", "Float8_e5m2fnuz", "F8_E5M2FNUZ", "", FloatFormat{2, -15, 57344}},
    {F8E8M0, "f8_e8m0", 1, "float8_e8m0fnu", "Float8_e8m0fnu", "F8_E8M0", ""},
    {I64, "i64", 8, "int64", "Long", "I64", "i8"},
    {I32, "i32", 4, "int32", "Int", "I32", "i4"},
    {I16, "i16", 2, "int16", "Short", "I16", "i2"},
    {I8, "i8", 1, "int8", "Char", "I8", "i1"},
    {U64, "u64", 8, "uint64", "UInt64", "U64", "u8"},
    {U32, "u32", 4, "uint32", "UInt32", "U32", "u4"},
    {U16, "u16", 2, "uint16", "UInt16", "U16", "u2"},
    {U8, "u8", 1, "uint8", "Byte", "U8", "u1"},
    {Bool, "bool", 1, "bool", "Bool", "BOOL", "b1"},
    {C64, "c64", 8, "complex64", "ComplexFloat", "C64", "c8"},
    {C128, "c128", 16, "complex128", "ComplexDouble", "", "c16"},
}};

} // namespace

std::span<const DTypeInfo> allDTypes() {
    return table;
}

const DTypeInfo& infoOf(DType type) {
    return table[static_cast<std::size_t>(type)];
}

std::optional<DType> findDType(std::string_view DTypeInfo::* field, std::string_view text) {
    for (const DTypeInfo& info : table)
        if (!text.empty() && info.*field == text)
            return info.type;
    return std::nullopt;
}

} // namespace ts
