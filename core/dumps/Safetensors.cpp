#include "core/base/Text.h"
#include "core/dumps/FileIndex.h"
#include "core/tensor/StoredTensor.h"

#include <simdjson.h>

#include <algorithm>
#include <filesystem>

namespace ts {
namespace {

std::optional<Shape> integersOf(simdjson::simdjson_result<simdjson::dom::element> element) {
    simdjson::dom::array array;
    if (element.get(array) != simdjson::SUCCESS)
        return std::nullopt;
    Shape numbers;
    for (const simdjson::dom::element item : array)
        if (item.get(numbers.emplace_back()) != simdjson::SUCCESS || numbers.back() < 0)
            return std::nullopt;
    return numbers;
}

/// torchao stores "M.weight" as "M._weight_qdata" and so on, and describes it in the metadata.
void markSubclasses(simdjson::dom::object metadata, std::vector<NamedTensor>& tensors) {
    simdjson::dom::parser parser;
    for (const auto [name, value] : metadata) {
        std::string_view text;
        std::string_view type;
        simdjson::dom::element description;
        simdjson::dom::array parts;
        if (value.get(text) != simdjson::SUCCESS || text.find("_tensor_data_names") == std::string_view::npos ||
            parser.parse(text.data(), text.size()).get(description) != simdjson::SUCCESS ||
            description["_type"].get(type) != simdjson::SUCCESS ||
            description["_tensor_data_names"].get(parts) != simdjson::SUCCESS || parts.size() > 64)
            continue;
        const std::string stem(name.substr(0, name.rfind('.') + 1));
        const std::string ending(name.substr(stem.size()));
        const auto subclass = std::make_shared<quantised::Subclass>(
            quantised::Subclass{std::string(type), integersOf(description["_data"]["block_size"]).value_or(Shape()),
                                ending, "_" + ending + "_"});
        if (description["_data"]["target_dtype"]["_data"].get(text) == simdjson::SUCCESS)
            subclass->codeType = text;
        for (const simdjson::dom::element part : parts) {
            if (part.get(text) != simdjson::SUCCESS)
                continue;
            const std::string wanted = stem + subclass->prefix + subclass->parts.emplace_back(text);
            for (NamedTensor& tensor : std::ranges::equal_range(tensors, wanted, naturalLess, &NamedTensor::name))
                if (tensor.name == wanted)
                    tensor.subclass = subclass;
        }
    }
}

} // namespace

FileIndex readSafetensors(ByteReader& file, const ReadOptions&) {
    file.describeAs("header");
    const auto headerSize = file.number<std::uint64_t>();
    const std::string_view json = file.take(headerSize);
    const std::uint64_t dataStart = file.position();
    simdjson::dom::parser parser;
    simdjson::dom::object header;
    if (const auto error = parser.parse(json.data(), json.size()).get(header))
        throwDamaged(file.path(), "header, byte 8",
                     std::string("it is not valid JSON: ") + simdjson::error_message(error));

    FileIndex index{.end = dataStart};
    for (const auto [key, entry] : header) {
        if (key == "__metadata__")
            continue;
        const std::string name(key);
        const std::string place = FileIndex::placeOf(name);
        std::string_view dtype;
        const std::optional<Shape> shape = integersOf(entry["shape"]);
        const std::optional<Shape> range = integersOf(entry["data_offsets"]);
        if (entry["dtype"].get(dtype) != simdjson::SUCCESS || !shape || !range || range->size() != 2 ||
            range->front() > range->back())
            throwDamaged(file.path(), place, "its dtype, shape or data_offsets is missing or impossible");
        const BytesPtr data = slice(file.bytes(), dataStart + range->front(), range->back() - range->front(), place);
        index.end = std::max(*index.end, dataStart + range->back());
        if (const auto* narrow = quantised::findNarrowType(&quantised::NarrowType::safetensors, dtype)) {
            index.tensors.push_back({.name = name, .tensor = packedTensor(data, *narrow, *shape, place)});
            continue;
        }
        const std::optional<DType> type = findDType(&DTypeInfo::safetensors, dtype);
        if (!type) {
            index.skip(file.path(), {.name = name},
                       Unsupported("the dtype " + std::string(dtype) + " is not supported"));
            continue;
        }
        TensorPtr tensor = storedTensor(data, {.type = *type, .shape = *shape}, place);
        if (tensor->count() * sizeOf(*type) != data->size())
            throwDamaged(file.path(), place,
                         "its " + std::to_string(data->size()) + " bytes do not fit the shape " + toText(*shape));
        index.tensors.push_back({.name = name, .tensor = std::move(tensor)});
    }
    sortByName(index.tensors);
    if (simdjson::dom::object metadata; header["__metadata__"].get(metadata) == simdjson::SUCCESS)
        markSubclasses(metadata, index.tensors);
    // DCP's writer for Hugging Face, before its shards are consolidated.
    if (header["__metadata__"]["DCP_SHARDING_INFO"].error() == simdjson::SUCCESS &&
        std::filesystem::path(file.path()).filename().string().starts_with("shard-"))
        index.localShards = std::ssize(index.tensors);
    return index;
}

} // namespace ts
