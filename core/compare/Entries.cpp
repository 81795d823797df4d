#include "core/compare/Entries.h"

#include "core/pairing/NodeNames.h"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace ts {
namespace {

Index rankOf(const DumpEntry* file) {
    return file->place ? file->place->rank : 0;
}

} // namespace

std::vector<Index> Entry::ranks() const {
    std::set<Index> all;
    for (const Files& files : steps)
        std::ranges::transform(files, std::inserter(all, all.end()), rankOf);
    return {all.begin(), all.end()};
}

Entry Entry::ofRank(Index rank) const {
    Entry part{step};
    for (const Files& files : steps)
        if (const auto found = std::ranges::find(files, rank, rankOf); found != files.end())
            part.steps.push_back({*found});
    return part;
}

const DumpEntry* Entry::damaged() const {
    for (const Files& files : steps)
        if (const auto found = std::ranges::find(files, nullptr, &DumpEntry::tensor); found != files.end())
            return *found;
    return nullptr;
}

Entries::Entries(const Dump& dump, std::optional<Index> onlyStep, std::optional<Index> end, bool concatenatesSteps)
    : path(dump.path) {
    std::unordered_map<std::string_view, std::size_t> known;
    std::set<Index> allRanks;
    for (const DumpEntry& file : dump.entries) {
        allRanks.insert(rankOf(&file));
        if (file.place && onlyStep && file.place->step != onlyStep)
            continue;
        if (file.place && end && file.place->step >= *end) {
            elementsAfterEnd += file.tensor ? file.tensor->count() : 0;
            continue;
        }
        hasLlamaCppNodes = hasLlamaCppNodes || isLlamaCppNode(file.shortName());
        if (file.place && file.tensor && file.name == "cu_seqlens_q")
            m_sequenceEnds.emplace(file.place->step, file.tensor);
        const auto [name, isNewName] = known.emplace(file.name, names.size());
        if (isNewName) {
            names.push_back({file.name, file.nameWithoutFile});
            steps.emplace_back();
        }
        const std::optional<Index> step =
            file.place && !concatenatesSteps ? std::optional(file.place->step) : std::nullopt;
        const auto [place, isNewEntry] = steps[name->second].emplace(step, entries.size());
        Entry& entry = isNewEntry ? entries.emplace_back(Entry{step}) : entries[place->second];
        if (isNewEntry || (file.place && entry.steps.back().front()->place->step != file.place->step))
            entry.steps.emplace_back();
        entry.steps.back().push_back(&file);
    }
    ranks.assign(allRanks.begin(), allRanks.end());
    for (Entry& entry : entries)
        for (Entry::Files& files : entry.steps)
            if (files.size() > 1)
                std::ranges::stable_sort(files, {}, rankOf);
}

std::vector<Index> Entries::sequenceEndsAt(Index step) const {
    const auto found = m_sequenceEnds.find(step);
    if (found == m_sequenceEnds.end())
        return {};
    const Tensor& tensor = *found->second;
    if (!isInteger(tensor.type()) || tensor.count() > 1 << 22)
        throw Error({.cause = "cu_seqlens_q is no list of sequence lengths"});
    std::vector<Index> ends;
    for (const Wide end : tensor.valuesIn(0, tensor.count()))
        ends.push_back(static_cast<Index>(std::min<Wide>(end, 0x1p62L)));
    return ends;
}

} // namespace ts
