#pragma once

#include "core/logs/Figures.h"
#include "core/logs/Options.h"
#include "core/logs/Output.h"
#include "core/options/Option.h"

namespace ts::logs {

struct LogRequest {
    /// What decides the points that a file gives.
    struct Reading {
        Words patterns;
        bool keepAll = false;
        std::optional<double> firstEpoch;
        Index evalEdge = 641;

        /// Throws an Error for a bad pattern.
        ReadOptions options() const;
        bool operator==(const Reading&) const = default;
    };

    /// One for each source of logs, or none.
    Words labels;
    Words series;
    Reading reading;
    OutputOptions output;
    FigureOptions figures;

    /// Throws an Error unless the labels suit this many sources.
    void requireLabelsFor(std::size_t sources) const;
    bool operator==(const LogRequest&) const = default;
};

Options optionsOf(LogRequest& request);

} // namespace ts::logs
