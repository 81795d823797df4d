#include "core/traces/Profile.h"

#include "core/base/InputFile.h"
#include "core/base/Text.h"
#include "core/dumps/Listing.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

namespace ts::traces {
namespace {

std::int64_t rankInName(const std::string& path) {
    const std::string name = std::filesystem::path(path).filename();
    for (std::size_t at = name.find("rank"); at != std::string::npos; at = name.find("rank", at + 1)) {
        std::string_view rest = std::string_view(name).substr(at + 4);
        rest.remove_prefix(rest.starts_with('-') || rest.starts_with('_') ? 1 : 0);
        if (const auto rank = parseNumber<std::int64_t>(rest.substr(0, rest.find_first_not_of("0123456789"))))
            return *rank;
    }
    return 0;
}

/// A folder holds other JSON too, so a file that breaks off before its first event is missed only if it has such a
/// name.
bool isNamedLikeATrace(const std::string& path) {
    const std::string name = lowerCase(std::filesystem::path(path).filename().string());
    return (name.ends_with(".json") || name.ends_with(".json.gz")) &&
           (name.find("trace") != std::string::npos || name.find("rank") != std::string::npos);
}

/// Whether a folder's sorted `names` have the export of a report of Nsight Systems.
bool isExported(const std::string& name, const std::vector<std::string>& names) {
    const std::string exported = std::filesystem::path(name).replace_extension(".sqlite");
    return exported != name && std::ranges::binary_search(names, exported);
}

class RankCollector {
public:
    RankCollector(Profile& profile, std::optional<std::int64_t> wanted) : m_profile(profile), m_wanted(wanted) {}

    /// Only the trace that would be chosen so far is kept, so memory does not grow with the ranks.
    void add(const std::string& path, const std::string& name, TraceFile file) {
        const std::int64_t rank = file.rank.value_or(rankInName(path));
        m_profile.files.push_back(path);
        const bool isChrome = file.trace && file.trace->format == chromeFormat;
        if (const auto earlier = m_ranks.find(rank); earlier != m_ranks.end()) {
            const bool yields = !isChrome && m_chromeRanks.contains(rank);
            m_profile.warnings.push_back({.file = yields ? path : earlier->second.path,
                                          .cause = "it is left out, as " + (yields ? earlier->second.file : name) +
                                                   " is rank " + std::to_string(rank) + " too",
                                          .remedy = "open it by itself"});
            if (yields)
                return;
        }
        if (isChrome)
            m_chromeRanks.insert(rank);
        Overview overview = file.trace ? overviewOf(*file.trace, {}) : Overview();
        m_ranks[rank] = {rank, path, name, overview.duration, overview.gpus};
        std::ranges::move(file.warnings, std::back_inserter(m_profile.warnings));
        if (rank != m_wanted.value_or(m_ranks.begin()->first))
            return;
        m_profile.trace = std::move(file.trace);
        m_profile.overview = std::move(overview);
        m_profile.phases = std::move(file.phases);
    }

    void leaveOut(const std::string& path, const Problem& problem) {
        m_profile.warnings.push_back(problem);
        m_profile.files.push_back(path);
    }
    void leaveOut(const std::string& path, const UnreadTrace& error) {
        leaveOut(path, error.problem());
        m_firstUnread = m_firstUnread.value_or(error.problem());
    }

    void finish() {
        std::vector<std::string> numbers;
        for (const auto& [number, rank] : m_ranks) {
            m_profile.chosen = number == m_wanted ? m_profile.ranks.size() : m_profile.chosen;
            m_profile.ranks.push_back(rank);
            numbers.push_back(std::to_string(number));
        }
        if (m_ranks.empty() && m_firstUnread)
            throw UnreadTrace(*m_firstUnread);
        if (m_ranks.empty())
            throw NotATrace(
                {.file = m_profile.path,
                 .cause = "no trace was found in the folder" +
                          (m_profile.warnings.empty() ? "" : " (" + m_profile.warnings.front().text() + ")")});
        if (m_wanted && !m_ranks.contains(*m_wanted))
            throw Error({.file = m_profile.path,
                         .cause = "it has no rank " + std::to_string(*m_wanted),
                         .remedy = "there are " + join(numbers, ", ")});
    }

private:
    Profile& m_profile;
    std::optional<std::int64_t> m_wanted;
    std::map<std::int64_t, Rank> m_ranks;
    /// A Chrome trace is not displaced by a file of another format.
    std::set<std::int64_t> m_chromeRanks;
    std::optional<Problem> m_firstUnread;
};

void collectFolder(const std::string& folder, RankCollector& collector, const Control& control) {
    std::vector<std::string> sorted = filesUnder(folder, control);
    std::ranges::sort(sorted);
    // XLA writes a profile both as JSON and as an XPlane, so those wait until the folders with JSON are known.
    std::vector<std::string> names = sorted;
    std::ranges::stable_partition(names, [](const std::string& name) { return !name.ends_with(xplaneEnding); });
    std::set<std::string> foldersWithJson;
    for (std::size_t i = 0; i < names.size(); ++i) {
        const std::string file = joinPath(folder, names[i]);
        const std::string parent = std::filesystem::path(names[i]).parent_path();
        if (file.ends_with(xplaneEnding) && foldersWithJson.contains(parent))
            continue;
        const double share = 1.0 / static_cast<double>(names.size());
        try {
            TraceFile read = readTraceFile(openInputFile(file), control.part(i * share, (i + 1) * share));
            if (read.trace && read.trace->format == chromeFormat)
                foldersWithJson.insert(parent);
            if (read.trace)
                collector.add(file, names[i], std::move(read));
            else
                collector.leaveOut(file, {.file = file,
                                          .cause = "a layerwise profile is left out of a folder",
                                          .remedy = "open it by itself"});
        } catch (const UnreadTrace& error) {
            if (error.isOfProfiler() && !isExported(names[i], sorted))
                collector.leaveOut(file, error);
        } catch (const NotATrace& error) {
            if (const bool isDamaged = !error.problem().place.empty(); isDamaged && isNamedLikeATrace(file))
                collector.leaveOut(file, error.problem());
        } catch (const Error& error) {
            collector.leaveOut(file, error.problem());
        }
    }
}

} // namespace

const Phase& Profile::phase(const std::optional<std::string>& name) const {
    const auto found = name ? std::ranges::find(phases, name, &Phase::name) : phases.begin();
    if (found != phases.end())
        return *found;
    std::vector<std::string> names;
    for (const Phase& each : phases)
        if (each.name)
            names.push_back(*each.name);
    throw Error({.file = path,
                 .cause = "it has no phase '" + name.value_or("") + "'",
                 .remedy = names.empty() ? "it has no phases at all" : "there are " + join(names, ", ")});
}

std::optional<std::string> Profile::phaseIfAny(const std::optional<std::string>& name) const {
    return std::ranges::count(phases, name, &Phase::name) > 0 ? name : std::nullopt;
}

ProfilePtr readProfile(const std::string& path, std::optional<std::int64_t> rank, const Control& control) {
    const auto profile = std::make_shared<Profile>(Profile{path});
    RankCollector collector(*profile, rank);
    if (isFolder(path))
        collectFolder(path, collector, control);
    else
        collector.add(path, std::filesystem::path(path).filename(), readTraceFile(openInputFile(path), control));
    collector.finish();
    return profile;
}

ProfilePtr withRank(const Profile& profile, std::size_t chosen, const Control& control) {
    const auto other = std::make_shared<Profile>(profile);
    other->chosen = chosen;
    other->trace = readTraceFile(openInputFile(profile.ranks[chosen].path), control).trace;
    if (!other->trace)
        throw Error({.file = profile.ranks[chosen].path, .cause = "it has changed", .remedy = "reload the folder"});
    other->overview = overviewOf(*other->trace, {});
    return other;
}

} // namespace ts::traces
