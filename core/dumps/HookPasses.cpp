#include "core/dumps/HookPasses.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace ts {
namespace {

/// The hook writes a pass's file when the top module ends, before it records that module's output. That output and all
/// that runs after it therefore open the next file. Returns the number of their keys.
Index lateKeysOf(std::span<const FileOutcome> passes, std::span<const RunPlace> places) {
    const bool hasFirstPass = places.front().step == 0 && !passes.front().problem;
    const std::vector<std::string>& firstKeys = passes.front().index.rootKeys;
    std::optional<std::vector<std::string>> shared; // how every later file starts
    for (std::size_t at = 0; at < passes.size(); ++at) {
        const std::vector<std::string>& keys = passes[at].index.rootKeys;
        if (places[at].step == 0 || keys.empty())
            continue;
        const auto inner =
            std::ranges::find_if(keys, [&](const std::string& key) { return key.starts_with(keys[0] + "."); });
        const auto own = hasFirstPass ? std::ranges::find_first_of(keys, firstKeys) : inner;
        if (own == keys.end())
            return 0;
        const std::vector<std::string> start(keys.begin(), std::min(inner, own));
        if (shared)
            shared->erase(std::ranges::mismatch(*shared, start).in1, shared->end());
        else
            shared = start;
    }
    return shared ? std::ssize(*shared) : 0;
}

} // namespace

Index addPasses(Dump& dump, std::span<FileOutcome> passes, std::span<const RunPlace> places) {
    const Index lateKeys = lateKeysOf(passes, places);
    Index unread = 0;
    Index keysBefore = 0;
    for (std::size_t at = 0; at < passes.size(); ++at) {
        FileIndex& index = passes[at].index;
        const Index late = places[at].step > 0 && !index.rootKeys.empty() ? lateKeys : 0;
        std::set<Index> read;
        const auto placeOf = [&](Index position) {
            read.insert(position);
            RunPlace place = places[at];
            place.written = {place.step, position + 1};
            place.step -= position < late ? 1 : 0;
            place.dumpIndex = position + 1 + (position < late ? keysBefore : -late);
            return place;
        };
        if (const std::optional<Problem>& problem = passes[at].problem)
            dump.entries.push_back({.name = std::filesystem::path(problem->file).stem(),
                                    .problem = std::make_shared<Problem>(*problem),
                                    .place = places[at],
                                    .isWholeFile = true});
        for (NamedTensor& tensor : index.tensors)
            dump.entries.push_back(
                {tensor.name, std::move(tensor.tensor), tensor.problem, placeOf(tensor.rootPosition)});
        for (NamedValue& value : index.plain)
            dump.plain.push_back(
                {value.name, std::move(value.value), placeOf(value.rootPosition).step, places[at].rank});
        unread += std::max<Index>(std::ssize(index.rootKeys) - std::ssize(read), 0);
        keysBefore = std::ssize(index.rootKeys) - late;
    }
    return unread;
}

} // namespace ts
