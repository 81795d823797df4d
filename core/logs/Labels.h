#pragma once

#include "core/logs/Run.h"

namespace ts::logs {

/// So many runs are a sweep: they are told apart by dashes too, and each of their metrics gets a plot.
inline constexpr std::size_t fewestRunsOfASweep = 3;

/// What tells the labels of some runs apart.
struct ShortLabels {
    /// One for each run, such as "lr0.001_seed2". Labels that differed still do.
    std::vector<std::string> labels;
    /// What was taken out, as in "sweep/llama_*/train.jsonl"; empty if nothing was.
    std::string pattern;

    /// The runs that they were made of, under these labels.
    std::vector<Run> givenTo(std::vector<Run> runs) const;
};

/// If any label is long, takes out of each the words that all have.
ShortLabels shortLabelsOf(const std::vector<Run>& runs);

} // namespace ts::logs
