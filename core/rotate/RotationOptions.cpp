#include "core/rotate/RotationOptions.h"

#include "core/base/Text.h"

#include <algorithm>
#include <bit>

namespace ts {
namespace {

/// A row is rotated in memory, in a few buffers of its size.
constexpr Index longestRow = Index{1} << 27;

bool isPowerOfTwo(Index value) {
    return std::has_single_bit(static_cast<std::uint64_t>(value));
}

/// The family that `auto` takes for a size, or 0 if there is none. 40 goes before 20, as in QuaRot.
int familyOf(Index size) {
    for (const int family : {1, 12, 28, 40, 20})
        if (size % family == 0 && isPowerOfTwo(size / family))
            return family;
    return 0;
}

Index paddedLength(Index block, int family) {
    return family == 1 ? static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(block)))
                       : divideUp(block, 4 * family) * 4 * family;
}

std::string someBlocks(Index dim, int family) {
    std::vector<std::string> texts;
    for (const Index block : exactBlocks(dim, family))
        if (texts.size() < 6)
            texts.push_back(std::to_string(block));
    return texts.empty() ? "" : "blocks that fit " + std::to_string(dim) + " are " + join(texts, ", ");
}

void chooseBlock(const RotationOptions& options, RotationPlan& plan, std::vector<Problem>& warnings) {
    const std::string dim = std::to_string(plan.dim);
    if (options.block && (*options.block < 1 || plan.dim % *options.block != 0))
        throw Error({.cause = "the block " + std::to_string(*options.block) + " does not divide the length " + dim,
                     .remedy = someBlocks(plan.dim, options.family)});
    plan.block = options.block.value_or(options.family == 0 ? exactBlocks(plan.dim, 0).front() : plan.dim);
    plan.family = options.family == 0 ? familyOf(plan.block) : options.family;
    plan.padded = options.family == 0 ? plan.block : paddedLength(plan.block, plan.family);

    const std::string block = std::to_string(plan.block);
    if (plan.family == 0)
        throw Error({.cause = "kind auto has no Hadamard matrix for the block " + block +
                              ", which is not 1, 12, 20, 28 or 40 times a power of two",
                     .remedy = someBlocks(plan.dim, 0)});
    if (!isPowerOfTwo(plan.runLength())) {
        const std::string blocks = someBlocks(plan.dim, plan.family);
        throw Error({.cause = "the length " + block + " does not fit kind " + std::string(kindName(plan.family)) +
                              ", which takes " +
                              join({std::to_string(4 * plan.family), std::to_string(8 * plan.family),
                                    std::to_string(16 * plan.family)},
                                   ", ") +
                              " and so on, or a little less",
                     .remedy = "use kind auto" + (blocks.empty() ? "" : ", or set the block: " + blocks)});
    }
    if (plan.padded != plan.block)
        warnings.push_back({.cause = "the length " + block + " is padded to " + std::to_string(plan.padded) +
                                     " and cut back, so the map is not orthogonal and cannot be undone"});
    if (options.family == 0 && !options.block && plan.block < std::min<Index>(16, plan.dim))
        warnings.push_back({.cause = "the largest block that fits the length " + dim + " is " + block +
                                     ", and so small a block mixes little",
                            .remedy = "--kind pow2 pads instead"});
}

} // namespace

std::optional<Quantiser> RotationOptions::quantiser(Index dim) const {
    if (!quant)
        return std::nullopt;
    Quantiser result = quant->quantiser;
    if (!quant->fixesGroup())
        result.group = group == eachRow ? dim : std::min(group, dim);
    return result;
}

PlannedRotation planRotation(const Tensor& tensor, const RotationOptions& options) {
    const Index rank = std::ssize(tensor.shape());
    if (rank == 0)
        throw Error({.cause = "it is a 0-d tensor, with no axis to rotate along"});
    if (tensor.count() == 0)
        throw Error({.cause = "it is empty: its shape is " + toText(tensor.shape())});
    if (isComplex(tensor.type()))
        throw Error({.cause = "it is complex, and only real tensors are rotated"});
    if (options.axis < -rank || options.axis >= rank)
        throw Error({.cause = "axis " + std::to_string(options.axis) + " is out of range for the shape " +
                              toText(tensor.shape()),
                     .remedy = "choose one from " + std::to_string(-rank) + " to " + std::to_string(rank - 1)});

    PlannedRotation planned{.axis = static_cast<std::size_t>((options.axis + rank) % rank)};
    RotationPlan& plan = planned.plan;
    plan = {.dim = tensor.shape()[planned.axis], .inverse = options.inverse, .seed = options.seed};
    if (plan.dim > longestRow)
        throw Error(
            {.cause = "its rows have " + grouped(plan.dim) + " elements, and the limit is " + grouped(longestRow)});
    chooseBlock(options, plan, planned.warnings);
    plan.scale = options.scale.value_or(1 / std::sqrt(static_cast<double>(plan.block)));
    plan.precise = !fitsFloat(tensor.type()) || std::abs(std::log10(std::abs(plan.factor()))) > 15;
    return planned;
}

std::vector<Index> exactBlocks(Index dim, int family) {
    std::vector<Index> blocks;
    for (const Index order : {1, 12, 20, 28})
        for (Index block = order; dim % block == 0 && block <= dim; block *= 2)
            if (family == 0 || (paddedLength(block, family) == block && isPowerOfTwo(block / family)))
                blocks.push_back(block);
    std::ranges::sort(blocks, std::greater());
    return blocks;
}

std::string_view kindName(int family) {
    return std::ranges::find(rotationKinds, family, &RotationKind::family)->name;
}

} // namespace ts
