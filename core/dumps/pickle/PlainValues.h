#pragma once

#include "core/dumps/PlainValue.h"
#include "core/dumps/pickle/TensorCalls.h"

namespace ts::pickle {

/// Whether a value, less its wrappers, is a number, a NumPy scalar, a boolean or a short string, or a list of them.
bool isPlain(Meaning& meaning, Ref value);

/// Of a value that isPlain(). Throws Unsupported for a NumPy scalar of a type that we do not read.
PlainValue plainValueOf(TensorCalls& calls, Ref value);

} // namespace ts::pickle
