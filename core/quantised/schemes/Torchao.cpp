// The tensor subclasses of torchao that hold a code a byte.
#include "core/quantised/Blocks.h"
#include "core/quantised/Schemes.h"

namespace ts::quantised {
namespace {

bool isKnownSubclass(const Subclass& subclass) {
    return subclass.type == "Int8Tensor" || subclass.type == "Float8Tensor" ||
           subclass.type == "IntxUnpackedToInt8Tensor";
}

} // namespace

bool isTorchaoPart(const Subclass& subclass, std::string_view part) {
    return !isKnownSubclass(subclass) || part == "qdata" || part == "scale" || part == "zero_point";
}

TensorPtr readTorchao(const Parts& parts) {
    const Subclass& subclass = *parts.subclass();
    if (!isKnownSubclass(subclass))
        throw Error({.file = parts.file(),
                     .cause = "torchao's class " + subclass.type + " is not read",
                     .remedy = "save the weight's dequantize(), or see its parts with --no-dequantise"});
    const TensorPtr codes = parts.need(subclass.prefix + "qdata");
    if (sizeOf(codes->type()) != 1 || codes->isQuantised())
        parts.misfit(parts.described(subclass.prefix + "qdata") + ", not a type of one byte");
    Scaling scaling{.name = codes->type() == DType::I8 ? "int8" : std::string(codes->dtypeName()),
                    .codes = codes,
                    .scales = parts.need(subclass.prefix + "scale"),
                    .zeros = parts.find(subclass.prefix + "zero_point")};
    if (subclass.codeType.starts_with("int") && subclass.codeType.size() == 4)
        scaling.name = subclass.codeType;
    if (subclass.blockSize.empty())
        return inBlocks(parts, std::move(scaling), {});

    // Its scales may lack the axes on which there is one block.
    Shape grid = codes->shape();
    for (std::size_t axis = 0; axis < std::min(grid.size(), subclass.blockSize.size()); ++axis)
        grid[axis] = subclass.blockSize[axis] < 1 ? 0 : (grid[axis] - 1) / subclass.blockSize[axis] + 1;
    for (TensorPtr* figures : {&scaling.scales, &scaling.zeros}) {
        if (*figures && (subclass.blockSize.size() != grid.size() || (*figures)->count() != countOf(grid)))
            parts.misfit("a weight of shape " + toText(codes->shape()) + " in blocks of " + toText(subclass.blockSize) +
                         " has scales or zero points of shape " + toText((*figures)->shape()));
        *figures = *figures ? reshaped(*figures, grid) : nullptr;
    }
    return inBlocks(parts, std::move(scaling), {subclass.blockSize});
}

} // namespace ts::quantised
