#pragma once

#include "core/traces/Trace.h"

namespace ts::traces {

/// The same event in another trace, or `none`. It has the same name, calling operator and module, and as many such
/// events before it. If both traces have its step, only that step is looked at; modules count only if both have any.
/// Failing that, a kernel's counterpart is the one that the same operator launches in its place.
SliceId counterpartOf(const Trace& trace, SliceId slice, const Trace& other);

} // namespace ts::traces
