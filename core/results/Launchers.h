#pragma once

// Which share of a comparison this process is to make.
#include "core/results/SavedResult.h"

namespace ts::results {

/// What --shard says.
class ShardChoice {
public:
    /// "I/N", or "auto" for what Slurm or Open MPI says. Throws an Error.
    explicit ShardChoice(const std::string& text);

    /// Sets the shard and the job array of a planned part. A task that is submitted again takes the share that it had
    /// in the array whose parts lie in `folder`. Throws an Error if it has no share.
    void applyTo(SavedResult& planned, const std::string& folder) const;

private:
    /// The share within one task of a job array, or without an array within all.
    Shard m_rank;
    /// This task's id, and the ids that were submitted with it: their range, step and number.
    struct Task {
        Index id;
        Index last;
        JobArray array;
    };
    std::optional<Task> m_task;
};

} // namespace ts::results
