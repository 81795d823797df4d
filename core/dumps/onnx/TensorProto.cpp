#include "core/dumps/onnx/TensorProto.h"

#include "core/base/Text.h"
#include "core/dumps/FileIndex.h"
#include "core/quantised/NarrowTypes.h"
#include "core/tensor/StoredTensor.h"

namespace ts::onnx {
namespace {

constexpr std::uint64_t onnxString = 8;
/// By their numbers.
constexpr std::array<std::string_view, 29> onnxTypes{
    "",    "f32",     "u8",      "i8",  "u16",  "i16",     "i32",       "i64",         "",        "bool",        "f16",
    "f64", "u32",     "u64",     "c64", "c128", "bf16",    "f8_e4m3fn", "f8_e4m3fnuz", "f8_e5m2", "f8_e5m2fnuz", "u4",
    "i4",  "f4_e2m1", "f8_e8m0", "u2",  "i2",   "f6_e2m3", "f6_e3m2"};

/// The values of a tensor without raw_data, from the field that its type has.
BytesPtr typedValues(ByteReader& file, Span message, DType type) {
    switch (type) {
    case DType::F32:
    case DType::C64: return repeatedNumbers(file, message, 4, WireType::fixed32, 4);
    case DType::F64:
    case DType::C128: return repeatedNumbers(file, message, 10, WireType::fixed64, 8);
    case DType::I64: return repeatedNumbers(file, message, 7, WireType::varint, 8);
    case DType::U32:
    case DType::U64: return repeatedNumbers(file, message, 11, WireType::varint, sizeOf(type));
    default: return repeatedNumbers(file, message, 5, WireType::varint, sizeOf(type));
    }
}

BytesPtr externalValues(const TensorProto& proto, const std::string& owner, NamedFiles& others, std::uint64_t needed) {
    const auto numberAt = [&](const std::string& key, std::uint64_t otherwise) {
        const auto found = proto.external.find(key);
        const std::optional<std::uint64_t> number =
            found == proto.external.end() ? otherwise : parseNumber<std::uint64_t>(found->second);
        if (!number)
            throwDamaged(owner, {}, "the " + key + " of its external data is '" + found->second + "'");
        return *number;
    };
    const auto location = proto.external.find("location");
    const BytesPtr data = others.open(location == proto.external.end() ? "" : location->second);
    const std::uint64_t length = numberAt("length", 0); // ONNX takes 0 for none
    return slice(data, numberAt("offset", 0), length == 0 ? needed : length, {});
}

} // namespace

TensorProto::TensorProto(ByteReader& file, Span message) : whole(message) {
    while (std::optional<WireField> field = takeField(file, message)) {
        if (field->is(1, WireType::varint))
            shape.push_back(static_cast<Index>(field->value));
        while (field->is(1) && field->content.size() > 0 && shape.size() <= 64)
            shape.push_back(static_cast<Index>(takeVarint(file, field->content)));
        if (shape.size() > 64)
            throwDamaged(file.path(), "byte " + std::to_string(whole.start), "a tensor has over 64 dimensions");
        if (field->is(2, WireType::varint)) {
            type = field->value;
        } else if (field->is(8)) {
            name = textOf(file, *field);
        } else if (field->is(9)) {
            raw = field->content;
        } else if (field->is(14, WireType::varint)) {
            isExternal = field->value == 1;
        } else if (field->is(13)) {
            std::array<std::string, 2> entry;
            while (const std::optional<WireField> half = takeField(file, field->content))
                if (half->is(1) || half->is(2))
                    entry[half->number - 1] = textOf(file, *half);
            if (entry[0] == "location" || entry[0] == "offset" || entry[0] == "length")
                external[entry[0]] = entry[1];
        }
    }
}

TensorPtr TensorProto::tensor(ByteReader& file, NamedFiles& others) const {
    if (type == onnxString)
        throw Unsupported::noNumbers("it holds strings, not numbers");
    if (type == 0 || type >= onnxTypes.size())
        throw Unsupported("the ONNX type " + std::to_string(type) + " is not supported");
    const std::optional<Index> count = checkedCount(shape);
    if (!count)
        throwDamaged(file.path(), {}, "the shape " + toText(shape) + " is impossible");
    const quantised::NarrowType* narrow = quantised::findNarrowType(&quantised::NarrowType::name, onnxTypes[type]);
    const DType stored = findDType(&DTypeInfo::name, onnxTypes[type]).value_or(DType::U8);
    // Among numbers, a value of 6 bits has one to itself, and narrower ones are packed into bytes.
    const bool isPacked = narrow && (isExternal || raw || narrow->bits != 6);
    const std::uint64_t needed = isPacked ? divideUp(*count * narrow->bits, 8) : *count * sizeOf(stored);
    const BytesPtr data = isExternal ? externalValues(*this, file.path(), others, needed)
                          : raw      ? slice(file.bytes(), raw->start, raw->size(), {})
                                     : typedValues(file, whole, stored);
    if (data->size() != needed)
        throwDamaged(file.path(), {},
                     "its " + std::to_string(data->size()) + " bytes of values do not fit the shape " + toText(shape));
    if (isPacked)
        return packedTensor(data, *narrow, shape, {});
    const TensorPtr values = storedTensor(data, {.type = stored, .shape = shape});
    return narrow ? narrowValues(values, *narrow) : values;
}

} // namespace ts::onnx
