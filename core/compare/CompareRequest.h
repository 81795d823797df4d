#pragma once

#include "core/compare/Comparison.h"

namespace ts {

/// A comparison as it is asked for on the command line: plain values that can be stored and asked again.
struct CompareRequest {
    std::string baseline;
    std::string target;
    /// Of raw files.
    std::string dtype;
    std::string shape;
    std::optional<double> threshold;
    MeasureOptions measuring;
    std::vector<std::pair<std::string, std::string>> rules;
    std::optional<std::string> filter;
    std::optional<std::string> exclude;
    /// The file's path, and its text.
    std::string map;
    std::string mapText;
    std::int32_t stepOffset = 0;
    bool strict = false;
    /// In the order given, each with its side if it has one.
    std::vector<std::pair<std::string, std::optional<Side>>> dims;
    bool perRank = false;
    bool concatSteps = false;

    /// Throws an Error that names the bad option.
    CompareOptions options() const;
    /// Opens both dumps side by side, with relative paths from `folder` if that is given, and pairs them.
    Comparison plan(const std::string& folder = {}, const Control& control = {}) const;
};

} // namespace ts
