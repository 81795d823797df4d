#pragma once

#include "core/text/Pattern.h"

#include "core/tensor/Shape.h"

#include <optional>
#include <vector>

namespace ts::logs {

struct ReadOptions {
    /// In a folder, also take every .jsonl and .log file, and not only those with a usual name.
    bool findsAnyLog = false;
    /// Drop nothing at a restart.
    bool keepAll = false;
    /// Line formats that replace the console grammar, each made by linePattern().
    std::vector<Pattern> patterns;
    std::optional<double> firstEpoch;
    Index evalEdge = 641;
    /// The files may be growing, so an unfinished line or record waits.
    bool following = false;
};

/// Throws an Error if the expression is bad, or has no group for a metric.
Pattern linePattern(std::string expression);

} // namespace ts::logs
