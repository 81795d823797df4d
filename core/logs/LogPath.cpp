#include "core/logs/LogPath.h"

#include "core/base/InputFile.h"
#include "core/base/Text.h"
#include "core/dumps/Listing.h"

#include <algorithm>
#include <filesystem>

namespace ts::logs {
namespace {

using FilesByRun = std::map<std::string, std::vector<std::string>>;

bool isLogName(const std::string& name, bool findsAny) {
    constexpr std::array<std::string_view, 6> knownNames{"trainer_state.json", "metrics.csv",  "results.csv",
                                                         "metrics.json",       "scalars.json", "log.txt"};
    return std::ranges::count(knownNames, name) > 0 ||
           (findsAny && (name.ends_with(".jsonl") || name.ends_with(".log")) && name != "comparator_report.jsonl");
}

/// The event files by their folder; or, if there are none, each other log by its own path. VisualDL's files
/// are added by their folder, unless event files there hold the same run.
FilesByRun logsUnder(const std::string& folder, bool findsAny, const Control& control) {
    std::vector<std::string> files = filesUnder(folder, control);
    std::ranges::sort(files);
    FilesByRun events;
    FilesByRun visualDl;
    FilesByRun others;
    FilesByRun unusual;
    for (const std::string& file : files) {
        const std::filesystem::path relative(file);
        if (const std::string name = relative.filename(); isNamedAsEvents(name))
            events[relative.parent_path()].push_back(joinPath(folder, file));
        else if (isNamedAsVisualDl(name))
            visualDl[relative.parent_path()].push_back(joinPath(folder, file));
        else if (isLogName(name, true))
            (isLogName(name, findsAny) ? others : unusual)[file] = {joinPath(folder, file)};
    }
    if (others.empty() && !visualDl.empty()) // the second search, for logs of any name, would not be made
        others = std::move(unusual);
    FilesByRun found = events.empty() ? std::move(others) : std::move(events);
    found.merge(visualDl);
    return found;
}

FilesByRun filesAt(const std::string& path, bool findsAny, const Control& control) {
    if (isFolder(path))
        return logsUnder(path, findsAny, control);
    if (std::error_code unreachable; std::filesystem::exists(path, unreachable))
        return {{"", {path}}};
    const std::vector<std::string_view> parts = split(path, ",");
    return {{"", std::vector<std::string>(parts.begin(), parts.end())}};
}

bool matchesStars(std::string_view pattern, std::string_view name) {
    const std::vector<std::string_view> parts = split(pattern, "*");
    if (parts.size() == 1 || !name.starts_with(parts.front()))
        return name == pattern;
    name.remove_prefix(parts.front().size());
    for (std::size_t i = 1; i + 1 < parts.size(); ++i) {
        const std::size_t found = name.find(parts[i]);
        if (found == std::string_view::npos)
            return false;
        name.remove_prefix(found + parts[i].size());
    }
    return name.ends_with(parts.back());
}

} // namespace

std::shared_ptr<const Runs> LogPath::update(const Control& control) {
    const std::lock_guard lock(m_mutex);
    const FilesByRun found = filesAt(m_path, m_options.findsAnyLog, control);
    if (std::erase_if(m_inner, [&](const auto& inner) { return !found.contains(inner.first); }) > 0)
        m_result.reset();
    const auto share = [&](std::size_t runs) { return static_cast<double>(runs) / static_cast<double>(found.size()); };
    for (std::size_t done = 0; const auto& [name, files] : found) {
        Inner& inner = m_inner.try_emplace(name, Inner{RunReader(m_options)}).first->second;
        try {
            if (inner.reader.update(files, control.part(share(done), share(done + 1))) || !inner.runs) {
                inner.runs = inner.reader.result();
                m_result.reset();
            }
        } catch (const Error& error) {
            if (found.size() == 1)
                throw;
            if (!inner.runs || inner.runs->warnings != std::vector{error.problem()})
                m_result.reset();
            inner.runs = Runs{.warnings = {error.problem()}, .files = files};
        }
        ++done;
    }
    if (!m_result) {
        Runs all = collect();
        if (all.runs.empty())
            throwNoMetrics(all);
        m_result = std::make_shared<const Runs>(std::move(all));
    }
    return m_result;
}

std::string LogPath::labelOf(const std::string& inner, const std::string& column) const {
    std::vector<std::string> parts{m_label.value_or(""), inner, column};
    std::erase(parts, "");
    return parts.empty() ? m_path : join(parts, "/");
}

Runs LogPath::collect() const {
    Runs all;
    for (const auto& [name, inner] : m_inner) {
        Runs own = *inner.runs;
        for (Run& run : own.runs)
            run.label = labelOf(name, run.label);
        all.append(own);
    }
    // A file that could not be read at all casts doubt on what is said of the others.
    if (std::ranges::any_of(m_inner, [](const auto& inner) {
            return inner.second.runs->runs.empty() && !inner.second.runs->warnings.empty();
        }))
        for (Run& run : all.runs)
            run.isInDoubt = true;
    if (m_inner.size() > 1)
        std::ranges::stable_sort(all.runs, {}, [](const Run& run) {
            return std::pair(run.format == "visualdl", std::string_view(run.label));
        });
    return all;
}

void LogPath::throwNoMetrics(const Runs& found) const {
    const std::string damage = found.warnings.empty() ? "" : " (" + found.warnings.front().text() + ")";
    if (m_inner.empty())
        throw NoMetrics(
            {.file = m_path,
             .cause = "no metrics: the folder has no event files, no vdlrecords, and no log with a usual name",
             .remedy = "name the log itself, with --pattern if its lines are unusual"});
    if (damage.empty() && std::ranges::all_of(m_inner, [](const auto& inner) { return inner.second.reader.isBlank(); }))
        throw NoMetrics({.file = m_path, .cause = "it is empty"});
    if (const std::optional<Problem> fault = m_inner.begin()->second.reader.tableFault())
        throw NoMetrics({.file = m_inner.size() == 1 && !found.files.empty() ? found.files.back() : m_path,
                         .cause = "no metrics: " + fault->cause,
                         .remedy = fault->remedy});
    if (m_inner.begin()->second.reader.format() == "csv")
        throw NoMetrics({.file = m_path, .cause = "no metrics: no row of the table has a value" + damage});
    if (m_inner.begin()->second.reader.format() == "tensorboard")
        throw NoMetrics({.file = m_path, .cause = "no metrics: the event files have no scalars" + damage});
    if (m_inner.begin()->second.reader.format() == "visualdl")
        throw NoMetrics({.file = m_path, .cause = "no metrics: VisualDL's records have no scalars" + damage});
    const std::string ending = lowerCase(std::filesystem::path(m_path).extension().string());
    if (ending == ".xlsx" || ending == ".xls" || ending == ".ods")
        throw NoMetrics(
            {.file = m_path, .cause = "no metrics: workbooks are not read", .remedy = "save the sheet as CSV"});
    if (ending == ".gz" || ending == ".zip")
        throw NoMetrics({.file = m_path, .cause = "no metrics: compressed logs are not read", .remedy = "unpack it"});
    throw NoMetrics({.file = m_path,
                     .cause = "no metrics were found" + damage,
                     .remedy = R"(describe its lines with --pattern, such as 'step (?<step>\d+).*loss (?<loss>\S+)')"});
}

Runs selectSeries(Runs runs, const std::vector<std::string>& patterns, bool strict) {
    std::vector<std::string> names;
    for (const Run& run : runs.runs)
        for (const SeriesPtr& series : run.series)
            if (strict && !patterns.empty() && std::ranges::count(names, series->name) == 0)
                names.push_back(series->name);
    for (const std::string& pattern : patterns)
        if (strict && std::ranges::none_of(names, std::bind_front(matchesStars, pattern)))
            throw Error({.place = "--series",
                         .cause = "no series is named '" + pattern + "'",
                         .remedy = "there are " + join(names, ", ")});
    for (Run& run : runs.runs) {
        const bool restarts =
            std::ranges::any_of(run.series, [](const SeriesPtr& series) { return series->dropped > 0; });
        std::erase_if(run.series, [&](const SeriesPtr& series) {
            const bool isLeftOut = !patterns.empty() && std::ranges::none_of(patterns, [&](const std::string& pattern) {
                return matchesStars(pattern, series->name);
            });
            run.hidesNonFinite = run.hidesNonFinite || (isLeftOut && series->hasNonFinite());
            return isLeftOut;
        });
        if (restarts)
            runs.warnings.push_back({.file = run.label,
                                     .cause = "the run restarts, and the points that it went over again were dropped",
                                     .remedy = "--keep-all keeps them"});
    }
    return runs;
}

} // namespace ts::logs
