#include "core/results/Shards.h"

#include "core/base/Text.h"
#include "core/dumps/Listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <queue>
#include <set>

namespace ts::results {
namespace {

/// Opens the dumps when a value is first read.
class Originals {
public:
    Originals(SavedResult plan, const std::vector<SavedResult>& parts) : m_plan(std::move(plan)) {
        std::map<Index, PairRow> placed;
        for (const SavedResult& part : parts)
            for (std::size_t at = 0; at < part.places.size(); ++at)
                placed.emplace(part.places[at], part.comparison.rows[at]);
        for (auto& [_, row] : placed)
            m_rows.push_back(std::move(row));
    }

    TensorPtr tensorOf(std::size_t row, Side side) {
        const std::lock_guard lock(m_mutex);
        try {
            if (!m_comparison && !m_failure)
                m_comparison = planAgain(m_plan, m_rows);
        } catch (const Error& error) {
            m_failure = error.problem();
        }
        if (m_failure)
            throw Error(*m_failure);
        return m_comparison->rows.at(row).tensorOf(side);
    }

private:
    SavedResult m_plan;
    std::vector<PairRow> m_rows;
    std::mutex m_mutex;
    std::optional<Comparison> m_comparison;
    std::optional<Problem> m_failure;
};

std::vector<std::string> partsIn(const std::string& folder) {
    std::vector<std::string> paths;
    for (const std::string& name : listFolder(folder).files)
        if (name.starts_with("part-") && name.ends_with(".h5"))
            paths.push_back(joinPath(folder, name));
    std::ranges::sort(paths);
    return paths;
}

std::vector<SavedResult> readParts(const std::string& folder, const std::vector<std::string>& paths,
                                   const Control& control) {
    if (paths.empty())
        throw Error({.file = folder,
                     .cause = "it holds no parts",
                     .remedy = "make them with 'tensorscope compare --shard I/N --save FOLDER'"});
    std::vector<SavedResult> parts;
    std::map<std::string, int> votes;
    for (const std::string& path : paths) {
        control.check();
        const SavedResult& part = parts.emplace_back(readResult(*openDump(path)));
        if (!part.shard || part.shard->count > mostShards || partPath(folder, *part.shard) != path)
            throw Error({.file = path, .cause = "it is foreign: it is not the part that its name says"});
        ++votes[part.fingerprint];
    }
    // The odd one out is the foreign one.
    const std::string usual = std::ranges::max_element(votes, {}, &decltype(votes)::value_type::second)->first;
    for (std::size_t at = 0; at < parts.size(); ++at)
        if (parts[at].fingerprint != usual)
            throw Error({.file = paths[at],
                         .cause = "it is foreign: the other parts have other dumps or options",
                         .remedy = "run that shard again, or delete it"});
    return parts;
}

/// Every split of a comparison gives the same rows, so any that is complete will do. Returns its number of shards.
Index completeSplit(const std::string& folder, const std::vector<SavedResult>& parts) {
    std::map<Index, std::set<Index>> splits;
    for (const SavedResult& part : parts)
        splits[part.shard->count].insert(part.shard->index);
    const auto& [count, present] = *std::ranges::min_element(
        splits, {}, [](const auto& split) { return std::pair(split.first - std::ssize(split.second), -split.first); });
    std::vector<std::string> missing;
    for (Index index = 0; index < count; ++index)
        if (!present.contains(index))
            missing.push_back(fmt::format("{}/{}", index, count));
    if (!missing.empty())
        throw Error({.file = folder,
                     .cause = "it lacks " + counted(std::ssize(missing), "part") + ": " + join(missing, ", "),
                     .remedy = "run the shards again; finished ones are skipped"});
    return count;
}

} // namespace

void keepShare(SavedResult& planned) {
    const Shard shard = *planned.shard;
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

std::vector<SavedResult> arrayPartOfEachSplit(const std::string& folder, const std::string& fingerprint) {
    std::vector<SavedResult> found;
    std::set<std::string> splits;
    for (const std::string& path : partsIn(folder)) {
        const std::string split = path.substr(path.rfind('-'));
        if (splits.contains(split))
            continue;
        try {
            SavedResult part = readResult(*openDump(path));
            if (!part.shard || part.fingerprint != fingerprint || !part.array)
                continue;
            splits.insert(split);
            found.push_back(std::move(part));
        } catch (const Error&) { // NOLINT(bugprone-empty-catch): its own shard replaces it, or the merge names it
        }
    }
    return found;
}

SavedResult mergeParts(const std::string& folder, OutputGuard& guard, const Control& control) {
    const std::vector<std::string> paths = partsIn(folder);
    guard.addInputs(paths);
    std::vector<SavedResult> parts = readParts(folder, paths, control);
    guard.addInputs(
        [request = parts.front().request, from = parts.front().folder] { return filesNamedBy(request, from); });
    const Index count = completeSplit(folder, parts);
    const auto spare = static_cast<Index>(
        std::erase_if(parts, [count](const SavedResult& part) { return part.shard->count != count; }));
    const Comparison& first = parts.front().comparison;
    SavedResult whole{parts.front().request,
                      parts.front().folder,
                      parts.front().fingerprint,
                      {.baseline = first.baseline,
                       .target = first.target,
                       .options = first.options,
                       .plainDifferences = first.plainDifferences,
                       .findings = first.findings}};
    const auto originals = std::make_shared<Originals>(whole, parts);
    std::vector<PairRow>& rows = whole.comparison.rows;
    for (const SavedResult& part : parts)
        rows.resize(rows.size() + part.places.size());
    whole.previews.resize(rows.size());
    for (std::size_t index = 0; SavedResult & part : parts) {
        for (std::size_t at = 0; at < part.places.size(); ++at) {
            const Index place = part.places[at];
            if (part.rowCount != std::ssize(rows) || place < 0 || place >= part.rowCount ||
                rows[place].status != Status::Pending)
                throwDamaged(partPath(folder, *part.shard), {}, "its rows do not fit those of the other parts");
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
    if (spare > 0)
        whole.comparison.warnings.push_back(
            {.file = folder,
             .cause = "left out " + counted(spare, "part") +
                      " of the same comparison in another number of shards, as the split into " +
                      std::to_string(count) + " is complete"});
    diagnose(rows, whole.comparison.findings.kind, control);
    whole.comparison.judgeRows();
    return whole;
}

} // namespace ts::results
