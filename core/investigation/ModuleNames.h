#pragma once

// A trace knows a module as "Linear_3", and a dump by its path. The capture script records both; for other dumps, the
// n-th module of a class is taken to be the n-th tensor whose name ends like that class's.
#include "core/dumps/Dump.h"
#include "core/traces/Trace.h"

namespace ts {

/// The name of the module's output; empty if none is found.
std::string tensorOfModule(const Dump& dump, std::string_view module);

/// Empty if none of the trace's modules has that output.
std::string moduleOfTensor(const Dump& dump, const traces::Trace& trace, const std::string& tensor);

} // namespace ts
