#include "core/dumps/FileIndex.h"
#include "core/tensor/StoredTensor.h"

#include <algorithm>

namespace ts {

FileIndex readRaw(ByteReader& file, const ReadOptions& options) {
    const DType type = *options.raw.dtype;
    Shape shape = options.raw.shape;
    const auto open = std::ranges::find(shape, -1);
    if (open != shape.end())
        *open = 1;
    const std::optional<Index> count = checkedCount(shape);
    if (!count)
        throw Error({.file = file.path(), .cause = "the shape " + toText(options.raw.shape) + " is too large"});
    const std::uint64_t unit = *count * sizeOf(type);
    const bool fits = open == shape.end() ? file.size() == unit : unit > 0 && file.size() % unit == 0;
    if (!fits)
        throw Error({.file = file.path(),
                     .cause = "the file has " + std::to_string(file.size()) + " bytes, but " +
                              std::string(nameOf(type)) + " of shape " + toText(options.raw.shape) + " takes " +
                              (open == shape.end() ? "" : "a multiple of ") + std::to_string(unit),
                     .remedy = "check --dtype and --shape"});
    if (open != shape.end())
        *open = static_cast<Index>(file.size() / unit);
    return {.tensors = {{.tensor = storedTensor(file.bytes(), {.type = type, .shape = shape}), .named = false}}};
}

} // namespace ts
