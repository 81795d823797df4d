#include "core/results/Shards.h"

#include "core/base/Text.h"
#include "core/dumps/Folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <queue>

namespace ts::results {
namespace {

constexpr Index mostShards = 99'999;

std::optional<Index> numberIn(const char* variable) {
    const char* text = std::getenv(variable);
    const std::optional<std::int32_t> number = text ? parseNumber<std::int32_t>(text) : std::nullopt;
    return number ? std::optional<Index>(*number) : std::nullopt;
}

std::optional<Shard> shardIn(const char* index, const char* count) {
    return numberIn(index) && numberIn(count) ? std::optional(Shard{*numberIn(index), *numberIn(count)}) : std::nullopt;
}

/// Each job of an array may itself have several ranks.
std::optional<Shard> shardOfThisProcess() {
    std::optional<Shard> rank = shardIn("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE");
    rank = rank ? rank : shardIn("SLURM_PROCID", "SLURM_STEP_NUM_TASKS");
    const std::optional<Shard> job = shardIn("SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_COUNT");
    if (!job)
        return rank;
    const Index place = (job->index - numberIn("SLURM_ARRAY_TASK_MIN").value_or(0)) /
                        std::max<Index>(numberIn("SLURM_ARRAY_TASK_STEP").value_or(1), 1);
    const Shard inner = rank.value_or(Shard());
    return Shard{place * inner.count + inner.index, job->count * inner.count};
}

/// Opens the dumps when a value is first read.
class Originals {
public:
    explicit Originals(SavedResult plan) : m_plan(std::move(plan)) {}

    TensorPtr tensorOf(std::size_t row, Side side) {
        const std::lock_guard lock(m_mutex);
        try {
            if (!m_comparison && !m_failure)
                m_comparison = planAgain(m_plan);
        } catch (const Error& error) {
            m_failure = error.problem();
        }
        if (m_failure)
            throw Error(*m_failure);
        return m_comparison->rows.at(row).tensorOf(side);
    }

private:
    SavedResult m_plan;
    std::mutex m_mutex;
    std::optional<Comparison> m_comparison;
    std::optional<Problem> m_failure;
};

std::vector<SavedResult> readParts(const std::string& folder, std::vector<std::string>& paths, const Control& control) {
    std::vector<std::string> names = listFolder(folder).files;
    std::erase_if(names, [](const std::string& name) { return !name.starts_with("part-") || !name.ends_with(".h5"); });
    std::ranges::sort(names);
    if (names.empty())
        throw Error({.file = folder,
                     .cause = "it holds no parts",
                     .remedy = "make them with 'tensorscope compare --shard I/N --save FOLDER'"});
    std::vector<SavedResult> parts;
    for (const std::string& name : names) {
        control.check();
        const SavedResult& part = parts.emplace_back(readResult(*openDump(paths.emplace_back(joinPath(folder, name)))));
        if (!part.shard || part.shard->count > mostShards || partPath(folder, *part.shard) != paths.back())
            throw Error({.file = paths.back(), .cause = "it is foreign: it is not the part that its name says"});
    }
    // The odd one out is the foreign one.
    std::map<std::pair<std::string, Index>, int> votes;
    for (const SavedResult& part : parts)
        ++votes[{part.fingerprint, part.shard->count}];
    const auto usual = std::ranges::max_element(votes, {}, &decltype(votes)::value_type::second)->first;
    for (std::size_t at = 0; at < parts.size(); ++at)
        if (std::pair(parts[at].fingerprint, parts[at].shard->count) != usual)
            throw Error({.file = paths[at],
                         .cause = "it is foreign: the other parts have other dumps, options or numbers of shards",
                         .remedy = "run that shard again, or delete it"});
    std::vector<std::string> missing;
    for (Index index = 0; index < usual.second; ++index)
        if (!std::ranges::binary_search(paths, partPath(folder, {index, usual.second})))
            missing.push_back(fmt::format("{}/{}", index, usual.second));
    if (!missing.empty())
        throw Error({.file = folder,
                     .cause = "it lacks " + counted(std::ssize(missing), "part") + ": " + join(missing, ", "),
                     .remedy = "run the shards again; finished ones are skipped"});
    return parts;
}

} // namespace

Shard parseShard(const std::string& text) {
    const std::vector<std::string_view> sides = split(text, "/");
    const std::optional<Shard> shard =
        text == "auto" ? shardOfThisProcess()
                       : Shard{parseNumber<Index>(sides.front()).value_or(-1),
                               sides.size() == 2 ? parseNumber<Index>(sides.back()).value_or(0) : 0};
    if (!shard)
        throw Error({.place = "--shard auto",
                     .cause = "this is no task of srun, of a Slurm job array or of mpirun",
                     .remedy = "give I/N"});
    if (shard->index < 0 || shard->index >= shard->count || shard->count > mostShards)
        throw Error({.place = "--shard",
                     .cause = "'" + text + "' is no share",
                     .remedy = "write it like 3/8, from 0/8 to 7/8"});
    return *shard;
}

void keepShare(SavedResult& planned, Shard shard) {
    std::vector<PairRow>& rows = planned.comparison.rows;
    const auto bytesOf = [&](std::size_t at) {
        const PairRow& row = rows[at];
        return 4096.0 + (row.status == Status::Pending
                             ? 1.0 * row.target->count() * (sizeOf(row.baseline->type()) + sizeOf(row.target->type()))
                             : 0);
    };
    std::vector<std::size_t> order = allRows(rows.size());
    std::ranges::stable_sort(order, std::greater(), bytesOf);
    using Load = std::pair<double, Index>;
    std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
    for (Index index = 0; index < shard.count; ++index)
        loads.emplace(0, index);
    for (const std::size_t row : order) { // the largest goes to the share that has least
        const auto [load, index] = loads.top();
        loads.pop();
        loads.emplace(load + bytesOf(row), index);
        if (index == shard.index)
            planned.places.push_back(static_cast<Index>(row));
    }
    std::ranges::sort(planned.places);
    std::vector<PairRow> own(planned.places.size());
    std::ranges::transform(planned.places, own.begin(), [&](Index row) { return std::move(rows[row]); });
    planned.shard = shard;
    planned.rowCount = std::ssize(rows);
    planned.previews.resize(own.size());
    rows = std::move(own);
}

std::string partPath(const std::string& folder, Shard shard) {
    return joinPath(folder, fmt::format("part-{:05}-of-{:05}.h5", shard.index, shard.count));
}

bool isFinished(const std::string& path, const SavedResult& planned) try {
    const SavedResult part = readResult(*openDump(path));
    return part.shard == planned.shard && part.fingerprint == planned.fingerprint;
} catch (const Error&) {
    return false;
}

SavedResult mergeParts(const std::string& folder, std::vector<std::string>& partPaths, const Control& control) {
    std::vector<SavedResult> parts = readParts(folder, partPaths, control);
    const Comparison& first = parts.front().comparison;
    SavedResult whole{parts.front().request,
                      parts.front().folder,
                      parts.front().fingerprint,
                      {.baseline = first.baseline,
                       .target = first.target,
                       .options = first.options,
                       .plainDifferences = first.plainDifferences}};
    const auto originals = std::make_shared<Originals>(whole);
    std::vector<PairRow>& rows = whole.comparison.rows;
    for (const SavedResult& part : parts)
        rows.resize(rows.size() + part.places.size());
    whole.previews.resize(rows.size());
    for (std::size_t index = 0; SavedResult & part : parts) {
        for (std::size_t at = 0; at < part.places.size(); ++at) {
            const Index place = part.places[at];
            if (part.rowCount != std::ssize(rows) || place < 0 || place >= part.rowCount ||
                rows[place].status != Status::Pending)
                throwDamaged(partPaths[index], {}, "its rows do not fit those of the other parts");
            PairRow& row = rows[place] = std::move(part.comparison.rows[at]);
            whole.previews[place] = std::move(part.previews[at]);
            for (const auto& [side, tensor] : {std::pair(Side::Baseline, &row.baseline), {Side::Target, &row.target}})
                if (*tensor)
                    *tensor = standIn((*tensor)->shape(), std::string((*tensor)->dtypeName()),
                                      std::bind_front(&Originals::tensorOf, originals, place, side));
        }
        for (const Problem& warning : part.comparison.warnings)
            if (index == 0 || std::ranges::count(whole.comparison.warnings, warning) == 0)
                whole.comparison.warnings.push_back(warning);
        ++index;
    }
    findHints(rows, control);
    assignCauses(rows);
    return whole;
}

} // namespace ts::results
