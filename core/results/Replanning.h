#pragma once

#include "core/compare/PairRow.h"
#include "core/dumps/Dump.h"

namespace ts::results {

/// The dump as the first release saw it, which is what the rows of its parts refer to: without the files behind linked
/// subfolders or of formats that it did not know, and with each tensor of SGLang's hook at the step of the file that
/// holds it.
DumpPtr asFirstReleaseRead(Dump dump);

/// The `stored` rows, with the tensors of the `planned` ones of the same labels. A side that they lack stays absent.
std::vector<PairRow> arrangedLike(const std::vector<PairRow>& stored, const std::vector<PairRow>& planned);

} // namespace ts::results
