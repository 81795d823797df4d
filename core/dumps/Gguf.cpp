#include "core/dumps/GgufBlocks.h"
#include "core/dumps/GgufParts.h"
#include "core/tensor/StoredTensor.h"

#include <algorithm>
#include <array>
#include <utility>

namespace ts {
namespace {

constexpr std::uint32_t stringType = 8;
constexpr std::uint32_t arrayType = 9;

void skipValues(ByteReader& file, std::uint32_t type, std::uint64_t count, int depth) {
    constexpr std::array<std::uint64_t, 13> sizes{1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};
    if (type >= sizes.size() || count > file.remaining() || depth > 64)
        file.fail("a value has an unknown type or an impossible length");
    if (sizes[type] > 0)
        return file.skip(count * sizes[type]);
    for (std::uint64_t i = 0; i < count; ++i) {
        if (type == stringType) {
            file.skip(file.number<std::uint64_t>());
        } else {
            static_assert(sizes[arrayType] == 0);
            const auto itemType = file.number<std::uint32_t>();
            skipValues(file, itemType, file.number<std::uint64_t>(), depth + 1);
        }
    }
}

std::string readString(ByteReader& file) {
    const auto length = file.number<std::uint64_t>();
    if (length > 0xFFFF)
        file.fail("a name is " + std::to_string(length) + " bytes long");
    return std::string(file.take(length));
}

PlainValue::Item readItem(ByteReader& file, std::uint32_t type) {
    switch (type) {
    case 0: return std::int64_t{file.number<std::uint8_t>()};
    case 1: return std::int64_t{file.number<std::int8_t>()};
    case 2: return std::int64_t{file.number<std::uint16_t>()};
    case 3: return std::int64_t{file.number<std::int16_t>()};
    case 4: return std::int64_t{file.number<std::uint32_t>()};
    case 5: return std::int64_t{file.number<std::int32_t>()};
    case 6: return file.number<float>();
    case 7: return file.number<std::uint8_t>() != 0;
    case 10: {
        const auto number = file.number<std::uint64_t>();
        return std::in_range<std::int64_t>(number) ? PlainValue::Item(static_cast<std::int64_t>(number))
                                                   : std::to_string(number);
    }
    case 11: return file.number<std::int64_t>();
    case 12: return file.number<double>();
    default: file.fail("a value has an unknown type or an impossible length");
    }
}

/// Nothing for a long text or list, such as a chat template or a vocabulary.
std::optional<PlainValue> readValue(ByteReader& file) {
    constexpr std::uint64_t longest = 256;
    auto type = file.number<std::uint32_t>();
    PlainValue value{.isList = type == arrayType};
    type = value.isList ? file.number<std::uint32_t>() : type;
    const std::uint64_t count = value.isList ? file.number<std::uint64_t>() : 1;
    if (count > longest || type == arrayType) {
        skipValues(file, type, count, 1);
        return std::nullopt;
    }
    for (std::uint64_t i = 0; i < count; ++i) {
        if (type != stringType)
            value.items.push_back(readItem(file, type));
        else if (const auto length = file.number<std::uint64_t>(); length <= longest)
            value.items.emplace_back(std::string(file.take(length)));
        else
            file.skip(length);
    }
    return value.items.size() == count ? std::optional(std::move(value)) : std::nullopt;
}

/// Keeps the metadata as plain values, and returns the alignment of the data.
std::uint64_t readMetadata(ByteReader& file, std::uint64_t count, GgufPart& part) {
    constexpr std::size_t mostKept = 10'000;
    file.describeAs("metadata");
    std::uint64_t alignment = 32;
    for (std::uint64_t i = 0; i < count; ++i) {
        std::string key = readString(file);
        std::optional<PlainValue> value = readValue(file);
        const std::int64_t* whole = value && !value->isList ? std::get_if<std::int64_t>(value->items.data()) : nullptr;
        const auto number = static_cast<std::uint32_t>(whole ? *whole : 0);
        if (whole && key == "general.alignment")
            alignment = number;
        else if (whole && key == "split.no")
            part.number = number;
        else if (whole && key == "split.count")
            part.count = number;
        else if (whole && key == "split.tensors.count")
            part.tensorCount = number;
        else if (value && part.index.plain.size() < mostKept)
            part.index.plain.push_back({std::move(key), std::move(*value)});
    }
    if (alignment == 0)
        file.fail("general.alignment is 0");
    return alignment;
}

struct Entry {
    std::string name;
    Shape shape;
    std::uint32_t type = 0;
    std::uint64_t offset = 0;
};

Entry readEntry(ByteReader& file) {
    Entry entry{.name = readString(file)};
    const auto rank = file.number<std::uint32_t>();
    if (rank > 64)
        file.fail("a tensor has " + std::to_string(rank) + " dimensions");
    for (std::uint32_t axis = 0; axis < rank; ++axis)
        entry.shape.push_back(file.number<Index>());
    std::ranges::reverse(entry.shape);
    entry.type = file.number<std::uint32_t>();
    entry.offset = file.number<std::uint64_t>();
    return entry;
}

std::optional<DType> plainType(std::uint32_t type) {
    switch (type) {
    case 0: return DType::F32;
    case 1: return DType::F16;
    case 24: return DType::I8;
    case 25: return DType::I16;
    case 26: return DType::I32;
    case 27: return DType::I64;
    case 28: return DType::F64;
    case 30: return DType::BF16;
    default: return std::nullopt;
    }
}

} // namespace

GgufPart readGgufPart(ByteReader& file) {
    file.describeAs("header");
    if (file.take(4) != "GGUF")
        file.fail("it does not start as GGUF files do");
    if (const auto version = file.number<std::uint32_t>(); version != 2 && version != 3)
        throw Error({.file = file.path(),
                     .place = "byte 4",
                     .cause = version > 0xFFFF ? "big-endian GGUF is not supported"
                                               : "GGUF version " + std::to_string(version) + " is not supported",
                     .remedy = "only little-endian versions 2 and 3 are read"});
    const auto tensorCount = file.number<std::uint64_t>();
    GgufPart part;
    const std::uint64_t alignment = readMetadata(file, file.number<std::uint64_t>(), part);
    file.describeAs("tensor list");
    std::vector<Entry> entries;
    while (entries.size() < tensorCount)
        entries.push_back(readEntry(file));
    const std::uint64_t dataStart = std::min((file.position() + alignment - 1) / alignment * alignment, file.size());

    const BytesPtr data = slice(file.bytes(), dataStart, file.size() - dataStart, "data");
    for (const Entry& entry : entries) {
        const std::string place = FileIndex::placeOf(entry.name);
        const BytesPtr rest = slice(data, entry.offset, data->size() - std::min(entry.offset, data->size()), place);
        const std::optional<DType> type = plainType(entry.type);
        try {
            part.index.tensors.push_back(
                {.name = entry.name,
                 .tensor = type ? storedTensor(rest, {.type = *type, .shape = entry.shape}, place)
                                : ggufBlockTensor(rest, entry.type, entry.shape, place)});
        } catch (const Unsupported& why) {
            part.index.skip(file.path(), {.name = entry.name}, why);
        }
    }
    return part;
}

} // namespace ts
