#pragma once

#include "core/dumps/Dump.h"

namespace ts::results {

/// The dump as the first release saw it, which is what the rows of its parts refer to: without the files behind linked
/// subfolders, and with each tensor of SGLang's hook at the step of the file that holds it.
DumpPtr asFirstReleaseRead(Dump dump);

} // namespace ts::results
