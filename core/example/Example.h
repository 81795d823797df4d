#pragma once

#include <string>

namespace ts {

/// Run folders, each with a log, dumps of three steps and a trace.
struct ExamplePaths {
    std::string baseline;
    std::string target;
};

/// Saves the fp32 and the fp16 training run that tools/make_example.py recorded. Files that are already right are left
/// alone.
ExamplePaths writeExample(const std::string& folder);

} // namespace ts
