#pragma once

#include "core/compare/PairRow.h"
#include "core/dumps/Dump.h"

namespace ts {

/// What the rows of a comparison have to do with one another, which decides how their errors are read.
enum class RunKind {
    /// They are in execution order, so each may inherit from those before it.
    Execution,
    /// The baseline was computed from the target's own inputs, so each row shows one module's own error.
    Replay,
    /// They are listed by name, and the numbers in their names give a rough order.
    Layers,
    /// They are listed by name, and nothing tells what ran first.
    Unordered,
    /// They are weights, which no arithmetic has touched.
    Checkpoint,
    Last = Checkpoint
};
std::string_view keyOf(RunKind kind);

/// Whether a row may inherit an error from those before it.
inline bool isChain(RunKind kind) {
    return kind == RunKind::Execution || kind == RunKind::Layers;
}

/// Whether a dump of this format keeps no order of writing.
bool isListedByName(std::string_view format);

/// `leader` is the dump whose order the rows have.
RunKind kindOf(const std::vector<PairRow>& rows, const Dump& baseline, const Dump& leader);

/// Puts indices of rows in the order in which an error would reach them. Where that is not known, the worst is first.
void sortAsRun(std::vector<std::size_t>& indices, const std::vector<PairRow>& rows, RunKind kind);

} // namespace ts
