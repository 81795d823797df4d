#include "core/dumps/FileIndex.h"
#include "core/tensor/StoredTensor.h"

#include <algorithm>

namespace ts {

FileIndex readRaw(ByteReader& file, const ReadOptions& options) {
    const DType type = *options.raw.dtype;
    const quantised::NarrowType* narrow = options.raw.narrow;
    Shape shape = options.raw.shape;
    const auto open = std::ranges::find(shape, -1);
    if (open != shape.end())
        *open = 1;
    const std::optional<Index> count = checkedCount(shape);
    if (!count)
        throw Error({.file = file.path(), .cause = "the shape " + toText(options.raw.shape) + " is too large"});
    const std::uint64_t bits = *count * (narrow ? narrow->bits : 8 * sizeOf(type));
    const std::uint64_t unit = (bits + 7) / 8;
    const bool fits = open == shape.end() ? file.size() == unit : bits > 0 && 8 * file.size() % bits == 0;
    if (!fits)
        throw Error({.file = file.path(),
                     .cause = "the file has " + std::to_string(file.size()) + " bytes, but " + options.raw.dtypeText() +
                              " of shape " + toText(options.raw.shape) + " takes " +
                              (open == shape.end() ? "" : "a multiple of ") +
                              (bits % 8 == 0 ? std::to_string(unit) : std::to_string(bits) + " bits"),
                     .remedy = "check --dtype and --shape"});
    if (open != shape.end())
        *open = static_cast<Index>(8 * file.size() / bits);
    return {.tensors = {{.tensor = narrow ? packedTensor(file.bytes(), *narrow, shape, {})
                                          : storedTensor(file.bytes(), {.type = type, .shape = shape}),
                         .named = false}}};
}

} // namespace ts
