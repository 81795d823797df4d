#include "core/quantised/NarrowTypes.h"

#include "core/base/Error.h"
#include "core/quantised/Packing.h"
#include "core/quantised/Scaled.h"
#include "core/tensor/StoredTensor.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ts::quantised {
namespace {

constexpr std::array<NarrowType, 7> narrowTypes{{
    {"f4_e2m1", 4, "F4", "float4_e2m1fn", DType::F32, 2},
    {"f6_e2m3", 6, "F6_E2M3", "float6_e2m3fn", DType::F32, 2},
    {"f6_e3m2", 6, "F6_E3M2", "float6_e3m2fn", DType::F32, 3},
    {"i4", 4, "", "int4", DType::I8},
    {"u4", 4, "", "uint4", DType::U8},
    {"i2", 2, "", "int2", DType::I8},
    {"u2", 2, "", "uint2", DType::U8},
}};

/// Keeps the low bits of each byte, and extends the sign of a signed integer.
class LowBits final : public Tensor {
public:
    LowBits(TensorPtr codes, const NarrowType& type)
        : Tensor(type.wide == DType::I8 ? DType::I8 : DType::U8, codes->shape()), m_codes(std::move(codes)),
          m_narrow(type) {}

    std::string_view dtypeName() const override { return m_narrow.name; }
    bool isScattered() const override { return m_codes->isScattered(); }

    void readBox(const Box& box, std::byte* out) const override {
        m_codes->readBox(box, out);
        const int mask = (1 << m_narrow.bits) - 1;
        const int sign = type() == DType::I8 ? 1 << (m_narrow.bits - 1) : 0;
        for (std::byte& code : std::span(out, box.count()))
            code = static_cast<std::byte>(((static_cast<int>(code) & mask) ^ sign) - sign);
    }

private:
    TensorPtr m_codes;
    const NarrowType& m_narrow;
};

} // namespace

std::vector<float> NarrowType::levels() const {
    const int mantissaBits = static_cast<int>(bits) - 1 - exponentBits;
    const int bias = (1 << (exponentBits - 1)) - 1;
    const int half = 1 << (bits - 1);
    std::vector<float> values(2 * static_cast<std::size_t>(half));
    for (int code = 0; code < half; ++code) {
        const int exponent = code >> mantissaBits;
        const int mantissa = code % (1 << mantissaBits) + (exponent > 0 ? 1 << mantissaBits : 0);
        values[code] = std::ldexp(static_cast<float>(mantissa), std::max(exponent, 1) - bias - mantissaBits);
        values[half + code] = -values[code];
    }
    return values;
}

std::span<const NarrowType> allNarrowTypes() {
    return narrowTypes;
}

const NarrowType* findNarrowType(std::string_view NarrowType::* field, std::string_view text) {
    const auto* found = std::ranges::find(narrowTypes, text, field);
    return text.empty() || found == narrowTypes.end() ? nullptr : found;
}

const NarrowType& e2m1() {
    return narrowTypes.front();
}

TensorPtr narrowValues(const TensorPtr& codes, const NarrowType& type) {
    const TensorPtr low = std::make_shared<LowBits>(codes, type);
    return isInteger(type.wide) ? low : levelsOf(low, type.levels(), std::string(type.name));
}

TensorPtr fp4Pairs(const TensorPtr& bytes) {
    const TensorPtr rows = bytes->shape().empty() ? reshaped(bytes, {1}) : bytes;
    return levelsOf(unpackedRows(rows, 4, 2 * rows->shape().back()), e2m1().levels(), std::string(e2m1().name));
}

TensorPtr packedTensor(const BytesPtr& data, const NarrowType& type, const Shape& shape, const std::string& place) {
    const std::optional<Index> count = checkedCount(shape);
    if (!count || std::cmp_not_equal(packedLength(*count, type.bits, DType::U8), data->size()))
        throwDamaged(data->path(), place,
                     "its " + std::to_string(data->size()) + " bytes do not fit the shape " + toText(shape));
    const TensorPtr bytes = storedTensor(data, {.type = DType::U8, .shape = {static_cast<Index>(data->size())}}, place);
    const TensorPtr codes = unpackedRows(bytes, type.bits, *count);
    return reshaped(isInteger(type.wide) ? narrowValues(codes, type)
                                         : levelsOf(codes, type.levels(), std::string(type.name)),
                    shape);
}

} // namespace ts::quantised
