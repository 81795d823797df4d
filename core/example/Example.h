#pragma once

#include <string>

namespace ts {

struct ExamplePaths {
    std::string baseline;
    std::string target;
    std::string baselineLog;
    std::string targetLog;
    std::string baselineTrace;
    std::string targetTrace;
};

/// Runs a small transformer with seeded random weights twice, in f32 and with every activation rounded to f16, and
/// saves the two dumps in `folder`. One MLP overflows in f16. It also saves the logs of Training.h and the traces of
/// Profiling.h. Files that are already right are left alone.
ExamplePaths writeExample(const std::string& folder);

} // namespace ts
