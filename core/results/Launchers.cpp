#include "core/results/Launchers.h"

#include "core/base/Text.h"
#include "core/results/Shards.h"

#include <algorithm>

namespace ts::results {
namespace {

std::optional<Index> numberIn(const char* variable) {
    const char* text = std::getenv(variable);
    const std::optional<std::int32_t> number = text ? parseNumber<std::int32_t>(text) : std::nullopt;
    return number ? std::optional<Index>(*number) : std::nullopt;
}

std::optional<Shard> shardIn(const char* index, const char* count) {
    return numberIn(index) && numberIn(count) ? std::optional(Shard{*numberIn(index), *numberIn(count)}) : std::nullopt;
}

Shard checkedShard(Shard shard) {
    if (shard.index < 0 || shard.index >= shard.count || shard.count > mostShards)
        throw Error({.place = "--shard",
                     .cause = std::to_string(shard.index) + "/" + std::to_string(shard.count) + " is no share",
                     .remedy = "write it like 3/8, from 0/8 to 7/8"});
    return shard;
}

/// The place of a task among those of an array; nothing if it is none of them.
std::optional<Index> placeIn(const JobArray& array, Index id) {
    const Index offset = id - array.first;
    return offset >= 0 && offset % array.step == 0 && offset / array.step < array.count
               ? std::optional(offset / array.step)
               : std::nullopt;
}

} // namespace

ShardChoice::ShardChoice(const std::string& text) {
    if (text != "auto") {
        const std::vector<std::string_view> sides = split(text, "/");
        const std::optional<Index> index = parseNumber<Index>(sides.front());
        const std::optional<Index> count = parseNumber<Index>(sides.back());
        if (sides.size() != 2 || !index || !count)
            throw Error({.place = "--shard",
                         .cause = "'" + text + "' is no share",
                         .remedy = "write it like 3/8, from 0/8 to 7/8"});
        m_rank = checkedShard({*index, *count});
        return;
    }
    std::optional<Shard> rank = shardIn("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE");
    rank = rank ? rank : shardIn("SLURM_PROCID", "SLURM_STEP_NUM_TASKS");
    const std::optional<Shard> task = shardIn("SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_COUNT");
    if (!rank && !task)
        throw Error({.place = "--shard auto",
                     .cause = "this is no task of srun, of a Slurm job array or of mpirun",
                     .remedy = "give I/N"});
    m_rank = checkedShard(rank.value_or(Shard()));
    if (!task)
        return;
    JobArray array{numberIn("SLURM_ARRAY_TASK_MIN").value_or(0),
                   std::max<Index>(numberIn("SLURM_ARRAY_TASK_STEP").value_or(1), 1), task->count};
    const Index last = numberIn("SLURM_ARRAY_TASK_MAX").value_or(array.first + (array.count - 1) * array.step);
    if (array.count == 2) // Slurm gives a list, such as 1,5, the step 1
        array.step = std::max<Index>(last - array.first, 1);
    m_task = Task{task->index, last, array};
}

void ShardChoice::applyTo(SavedResult& planned, const std::string& folder) const {
    planned.shard = m_rank;
    if (!m_task)
        return;
    const auto& [id, last, submitted] = *m_task;
    JobArray array = submitted;
    // Each task of this submission must come to the same array, so the choice rests on what they all know.
    for (const SavedResult& part : arrayPartOfEachSplit(folder, planned.fingerprint))
        if (part.array->count > array.count && part.shard->count == part.array->count * m_rank.count &&
            placeIn(*part.array, submitted.first) && placeIn(*part.array, last))
            array = *part.array;
    const std::optional<Index> place = placeIn(array, id);
    if (!place || !placeIn(array, last))
        throw Error({.place = "--shard auto",
                     .cause = "the ids of this job array are not evenly spaced, and '" + folder +
                              "' has no part of an array that they belong to",
                     .remedy = "give I/N, as in --shard $SLURM_ARRAY_TASK_ID/8"});
    planned.array = array;
    planned.shard = checkedShard({*place * m_rank.count + m_rank.index, array.count * m_rank.count});
}

} // namespace ts::results
