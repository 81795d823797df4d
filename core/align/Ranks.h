#pragma once

#include "core/align/Dims.h"
#include "core/dumps/Dump.h"

namespace ts {

/// A rank's tensor that should equal another's.
struct Replica {
    Index rank = 0;
    TensorPtr tensor;
    TensorPtr original;
};

struct JoinedRanks {
    TensorPtr tensor;
    std::vector<Replica> replicas;
};

/// What joining needs to know of the dump around an entry.
struct RankContext {
    /// All of the dump's, rising.
    std::vector<Index> ranks;
    /// Reads the step's cu_seqlens_q, or gives nothing. It is called only for packed sequences.
    std::function<std::vector<Index>()> sequenceEnds;
};

/// Puts together the tensors of one name and step, given by rising rank, and reads none of their values. Without dims
/// all are replicas. Throws an Error with the cause and the remedy.
JoinedRanks joinRanks(std::vector<const DumpEntry*> files, const Dims* dims, const RankContext& context);

/// Throws an Error, which calls them `what`, unless the tensors agree in dtype and in every dimension but `axis`.
void requireJoinable(const std::vector<TensorPtr>& pieces, std::optional<std::size_t> axis, const std::string& what);

} // namespace ts
