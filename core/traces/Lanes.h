#pragma once

// Where a timeline draws each slice, and what it draws at a given zoom.
#include "core/base/Control.h"
#include "core/traces/Trace.h"

namespace ts::traces {

/// Slices in time order, of which none overlaps the next.
struct Lane {
    Group group;
    std::vector<SliceId> slices;
};

/// A slice lies below the one around it, and beside any that it merely overlaps. Only past `mostLanes` in one group do
/// slices share the last lane regardless.
std::vector<Lane> lanesOf(const Trace& trace, const Track& track, const Control& control = {});
inline constexpr std::size_t mostLanes = 256;

/// Places `first` to `end` of a lane.
struct Block {
    std::size_t first;
    std::size_t end;
    Nanos start;
    Nanos stop;
};

/// The slices of a lane between two times. Those shorter than `least` that start in the same stretch of that length
/// fold into one block, so the cost follows the number of stretches and not that of the slices.
std::vector<Block> blocksOf(const Trace& trace, const Lane& lane, Nanos from, Nanos to, Nanos least);

} // namespace ts::traces
