#include "core/compare/Cells.h"
#include "core/compute/Pooler.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace ts {
namespace {

std::array<std::vector<Wide>, 3> readChannels(const ScanRequest& request, const Box& box) {
    std::array<std::vector<Wide>, 3> values{request.baseline->valuesIn(box)};
    if (!request.target)
        return values;
    values[Target] = request.target->valuesIn(box);
    values[Difference].resize(values[Target].size());
    std::ranges::transform(values[Baseline], values[Target], values[Difference].begin(), request.difference);
    return values;
}

/// NaN outranks +infinity, which outranks -infinity and then any distance; of two equally far, the higher wins.
/// What is left out comes last.
std::tuple<int, Wide, Wide> prominenceOf(Wide value, Gap gap, Channel channel, double centre) {
    const bool isLeftOut = (channel == Target || isInBaseline(gap)) && (channel == Baseline || isInTarget(gap));
    if (isLeftOut || isBlank(static_cast<double>(value)))
        return {-1, 0, 0};
    if (channel == Difference && gap != Gap::None)
        return {3, 0, 0};
    if (std::isfinite(value))
        return {0, std::abs(value - centre), value};
    return {std::isnan(value) ? 3 : value > 0 ? 2 : 1, 0, 0};
}

} // namespace

CellValues shownCell(const ScanRequest& request, Channel channel, double centre, const Control& control) {
    CellValues shown;
    std::tuple<int, Wide, Wide> best{-2, 0, 0};
    const Tiling tiles(request.box, 1 << 16);
    for (Index tile = 0; tile < tiles.count(); ++tile) {
        control.check();
        const Box box = tiles[tile];
        const auto values = readChannels(request, box);
        std::vector<Gap> gaps;
        forEachRunOfBox(request.baseline->shape(), box, [&](Index first, Index count) {
            for (Index position = first; position < first + count; ++position)
                gaps.push_back(request.omission.gapAt(
                    position, static_cast<double>(values[Baseline][gaps.size()]),
                    static_cast<double>(values[request.target ? Target : Baseline][gaps.size()])));
        });
        std::optional<Index> found;
        for (Index i = 0; i < box.count(); ++i) {
            if (const auto own = prominenceOf(values[channel][i], gaps[i], channel, centre); own > best) {
                best = own;
                found = i;
            }
        }
        if (!found)
            continue;
        const Index index = *found;
        shown.gap = gaps[index];
        shown.coordinate = coordinateOf(index, box.extent);
        std::ranges::transform(shown.coordinate, box.start, shown.coordinate.begin(), std::plus());
        for (std::size_t each = 0; each < request.channelCount(); ++each)
            shown.values[each] = values[each][index];
    }
    return shown;
}

std::string cellsText(const ScanRequest& request, Channel channel) {
    const std::vector<Wide> values = std::move(readChannels(request, request.box)[channel]);
    const Shape strides = rowMajorStrides(request.box.extent);
    Shape planes = request.box.extent;
    const auto takeAxis = [&](int axis) {
        return axis == Pooling::noAxis ? std::pair<Index, Index>(1, 0)
                                       : std::pair(std::exchange(planes[axis], 1), strides[axis]);
    };
    const auto [rows, rowStride] = takeAxis(request.pooling->rowAxis);
    const auto [columns, columnStride] = takeAxis(request.pooling->columnAxis);
    std::string text;
    for (Index plane = 0; plane < countOf(planes); ++plane) {
        const Index origin = flatIndexOf(coordinateOf(plane, planes), request.box.extent);
        text += plane > 0 ? "\n" : "";
        for (Index row = 0; row < rows; ++row)
            for (Index column = 0; column < columns; ++column)
                text.append(channelText(request, channel, values[origin + row * rowStride + column * columnStride]))
                    .push_back(column + 1 < columns ? '\t' : '\n');
    }
    return text;
}

std::string channelText(const ScanRequest& request, Channel channel, Wide value) {
    if (isBlank(static_cast<double>(value))) // as the heatmaps of a saved result hold it
        return "left out";
    if (channel != Difference)
        return exactText(value, (channel == Baseline ? request.baseline : request.target)->type());
    const bool whole = isInteger(request.baseline->type()) && isInteger(request.target->type()) &&
                       request.difference.kind != DifferenceKind::Relative;
    return exactText(value, whole ? DType::I64 : DType::F64);
}

} // namespace ts
