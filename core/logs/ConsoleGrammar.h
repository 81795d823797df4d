#pragma once

#include <optional>
#include <string>
#include <vector>

namespace ts::logs {

/// What one line of a trainer's console output says.
struct ConsoleLine {
    struct Metric {
        std::string name;
        double value = 0;
        /// The characters of its number, and whether they are the line's last.
        std::size_t length = 0;
        bool endsLine = false;
    };

    std::optional<double> step;
    std::optional<double> epoch;
    std::vector<Metric> metrics;
    /// It starts with "val loss ", as llm.c's first does before any step.
    bool isValLoss = false;
};

/// Less its ANSI sequences and backspaces.
std::string withoutEscapes(std::string_view line);
/// One grammar for every trainer, which docs/logs.md describes. The line must have no escapes.
ConsoleLine parseConsoleLine(std::string_view line);

} // namespace ts::logs
