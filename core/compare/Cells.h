#pragma once

#include "core/base/Control.h"
#include "core/compute/Scan.h"

namespace ts {

/// One position with its exact values, by Channel. Without a target only the first is set.
struct CellValues {
    Coordinate coordinate;
    std::array<Wide, 3> values{};
    Gap gap = Gap::None;
};

/// The first cell of the request's box that a pooled pixel would show for `channel` (see representative()).
CellValues shownCell(const ScanRequest& request, Channel channel, double centre, const Control& control = {});

/// One channel of the request's box as tab-separated text at full precision, laid out by the request's pooling axes.
/// Where other axes have several indices, their planes follow each other with a blank line between.
std::string cellsText(const ScanRequest& request, Channel channel);

/// The text of a value in a channel, with the digits that recover it.
std::string channelText(const ScanRequest& request, Channel channel, Wide value);

} // namespace ts
