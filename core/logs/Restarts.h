#pragma once

#include "core/logs/Origin.h"
#include "core/logs/Run.h"

#include <span>

namespace ts::logs {

/// A writer's word that it starts again at a step.
struct Purge {
    /// The rows before it.
    std::size_t rows;
    Stamp stamp;
    std::uint32_t writer;
};

/// Ranks write side by side. A file carries on from those that had ended before it began.
enum class Writers { Ranks, Files };

/// Drops the points that their writer went over again, and adds the restarts and the events among the dropped points.
void applyRestarts(Series& series, const Origins& origins, Writers writers, std::span<const Purge> purges);

} // namespace ts::logs
