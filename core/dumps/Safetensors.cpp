#include "core/dumps/FileIndex.h"
#include "core/tensor/StoredTensor.h"

#include <simdjson.h>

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
    return index;
}

} // namespace ts
