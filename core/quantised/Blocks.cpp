#include "core/quantised/Blocks.h"

#include <algorithm>
#include <bit>

namespace ts::quantised {
namespace {

/// 0 if no size gives that many blocks.
Index likelySize(Index extent, Index blocks) {
    if (blocks == 1)
        return extent;
    const auto power = static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(divideUp(extent, blocks))));
    return divideUp(extent, power) == blocks ? power : extent % blocks == 0 ? extent / blocks : 0;
}

/// The number of blocks on each axis of a weight, from the shape of its scales.
Shape gridOf(Shape scales, std::size_t rank) {
    if (countOf(scales) == 1)
        scales.clear();
    if (scales.size() == 2 * rank && countOf(scales) == scales[0] * scales[rank]) // ModelOpt's [m, 1, n, 1]
        scales = {scales[0], scales[rank]};
    scales.resize(std::max(scales.size(), rank), 1);
    return scales;
}

/// Empty if none fits.
Shape blockOf(const Shape& shape, const Shape& grid, const std::vector<Shape>& stated) {
    if (grid.size() != shape.size())
        return {};
    Shape likely(shape.size());
    std::ranges::transform(shape, grid, likely.begin(), likelySize);
    const auto fits = [&](const Shape& block) {
        for (std::size_t axis = 0; axis < shape.size(); ++axis)
            if (block[axis] < 1 || divideUp(shape[axis], block[axis]) != grid[axis])
                return false;
        return true;
    };
    for (const Shape& last : stated) {
        Shape block = likely;
        for (std::size_t back = 0; back < std::min(last.size(), block.size()); ++back)
            block.rbegin()[back] = std::min(last.rbegin()[back], shape.rbegin()[back]);
        if (fits(block))
            return block;
    }
    return fits(likely) ? likely : Shape();
}

std::string blockName(const Shape& shape, const Shape& block, const std::vector<Shape>& stated) {
    const Index columns = block.back();
    const Index rows = block.size() > 1 ? block.rbegin()[1] : 1;
    if (block == shape)
        return "tensor";
    if (rows == 1)
        return columns == shape.back() ? "channel" : "g" + std::to_string(columns);
    // A weight may be smaller than the model's block.
    const auto named = std::ranges::find_if(stated, [&](const Shape& each) {
        return each.size() == 2 && std::min(each[0], shape.rbegin()[1]) == rows &&
               std::min(each[1], shape.back()) == columns;
    });
    const Shape size = named == stated.end() ? Shape{rows, columns} : *named;
    return std::to_string(size[0]) + "x" + std::to_string(size[1]);
}

} // namespace

std::vector<Shape> statedBlocks(const Json& settings) {
    std::vector<Shape> blocks;
    const auto add = [&blocks](const Json& rows, const Json& columns) {
        if (rows.asInteger() > 0 && columns.asInteger() > 0)
            blocks.push_back({rows.integer(), columns.integer()});
    };
    add(settings["weight_block_size"][0], settings["weight_block_size"][1]);
    add(1, settings["group_size"]);
    for (const Json& group : settings["config_groups"].items()) {
        const Json& weights = group["weights"];
        add(weights["block_structure"][0], weights["block_structure"][1]);
        add(1, weights["group_size"]);
    }
    return blocks;
}

TensorPtr inBlocks(const Parts& parts, Scaling scaling, const std::vector<Shape>& stated) {
    const Shape shape = scaling.codes->shape();
    const Shape grid = gridOf(scaling.scales->shape(), shape.size());
    if (!shape.empty())
        scaling.block = blockOf(shape, grid, stated);
    if (scaling.block.empty())
        parts.misfit("scales of shape " + toText(scaling.scales->shape()) + " do not divide a weight of shape " +
                     toText(shape) + " into blocks");
    for (TensorPtr* figures : {&scaling.zeros, &scaling.biases, &scaling.scales}) {
        if (*figures && gridOf((*figures)->shape(), shape.size()) != grid)
            parts.misfit(std::string(figures == &scaling.zeros ? "the zero points" : "the biases") +
                         " have the shape " + toText((*figures)->shape()) + ", and the scales " +
                         toText(scaling.scales->shape()));
        *figures = *figures ? reshaped(*figures, grid) : nullptr;
    }
    scaling.name += "/" + blockName(shape, scaling.block, stated);
    scaling.file = parts.file();
    return scaled(std::move(scaling));
}

TensorPtr zeroPointsOf(const Parts& parts) {
    const std::vector<Json>& groups = parts.settings()["config_groups"].items();
    const auto isAsymmetric = [](const Json& group) { return group["weights"]["symmetric"].spelling() == "false"; };
    return !groups.empty() && std::ranges::all_of(groups, isAsymmetric) ? parts.need("_zero_point")
                                                                        : parts.find("_zero_point");
}

TensorPtr groupIndex(const Parts& parts, std::string_view ending, Index columns) {
    const TensorPtr groups = parts.find(ending);
    if (groups && (!isInteger(groups->type()) || groups->shape() != Shape{columns}))
        parts.misfit(parts.described(ending) + ", but the weight has " + std::to_string(columns) + " columns");
    return groups;
}

} // namespace ts::quantised
