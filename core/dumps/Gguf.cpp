#include "core/dumps/GgufBlocks.h"
#include "core/dumps/GgufParts.h"
#include "core/tensor/StoredTensor.h"

#include <algorithm>
#include <array>

namespace ts {
namespace {

constexpr std::uint32_t u16Type = 2;
constexpr std::uint32_t u32Type = 4;
constexpr std::uint32_t i32Type = 5;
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

/// Skips the metadata, but for the part's place and the alignment of the data, which it returns.
std::uint64_t readMetadata(ByteReader& file, std::uint64_t count, GgufPart& part) {
    file.describeAs("metadata");
    std::uint64_t alignment = 32;
    for (std::uint64_t i = 0; i < count; ++i) {
        const std::string key = readString(file);
        const auto type = file.number<std::uint32_t>();
        const bool isCount = type == u16Type || type == u32Type || type == i32Type;
        const auto number = [&] {
            return type == u16Type ? file.number<std::uint16_t>() : file.number<std::uint32_t>();
        };
        if (key == "general.alignment" && type == u32Type)
            alignment = number();
        else if (key == "split.no" && isCount)
            part.number = number();
        else if (key == "split.count" && isCount)
            part.count = number();
        else if (key == "split.tensors.count" && isCount)
            part.tensorCount = number();
        else
            skipValues(file, type, 1, 0);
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
