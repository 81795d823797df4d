#pragma once

#include "core/logs/Names.h"
#include "core/logs/Origin.h"

#include <optional>
#include <string>
#include <tuple>

namespace ts::logs {

/// What one line of a trainer's console output says.
struct ConsoleLine {
    struct Metric {
        std::string name;
        double value = 0;
        /// Named by a colon, an equals sign, a column or the words after it, and not just by the words before it.
        bool isExplicit = true;
        /// It has a point or an exponent, or is not finite.
        bool isReal = true;
        /// What the words around it say, if its name does not.
        Phase phase = Phase::Unsaid;
        /// The characters of its number, and whether they are the line's last.
        std::size_t length = 0;
        bool endsLine = false;
        /// The rest of a list.
        std::vector<double> others;
    };

    std::optional<double> step;
    Counter counter = Counter::Borrowed;
    double total = 0;
    std::optional<double> epoch;
    std::optional<double> rank;
    /// The `3:` or `[3]` that it starts with, which may be a rank or a step.
    std::optional<double> label;
    Phase phase = Phase::Unsaid;
    std::vector<Metric> metrics;
    bool isDict = false;
    bool hasDecimalComma = false;

    /// Takes the step unless a better counter has given one.
    void count(double value, Counter by, double outOf) {
        if (by > counter)
            std::tie(step, counter, total) = std::tuple(value, by, outOf);
    }
};

} // namespace ts::logs
