#include "app/gui/shell/SourceContent.h"

#include "core/accuracy/PrecisionLogs.h"
#include "core/base/Text.h"

#include <algorithm>
#include <filesystem>

namespace ts::gui {
namespace {

/// Returns the error if there are no metrics.
std::optional<Problem> readTrainingLogs(SourceContent& content, const std::string& path, const Control& control) try {
    const auto reader =
        std::make_shared<logs::LogPath>(path, path, logs::ReadOptions{.findsAnyLog = true, .following = true});
    content.runs = reader->update(control);
    content.logReader = reader;
    content.problems = content.runs->warnings;
    content.kind = SourceKind::TrainingLog;
    return std::nullopt;
} catch (const Error& error) {
    return error.problem();
}

/// Returns the error if there is no trace.
std::optional<Problem> readTraces(SourceContent& content, const std::string& path, const Control& control) try {
    content.profile = traces::readProfile(path, {}, control);
    std::ranges::copy(content.profile->warnings, std::back_inserter(content.problems));
    content.kind = content.runs ? content.kind : SourceKind::Trace;
    return std::nullopt;
} catch (const traces::NotATrace& error) {
    return error.problem();
}

/// A file of no dump format may be either kind of log. If it is neither, its name decides which error helps most.
void readLogs(SourceContent& content, const std::string& path, const std::vector<std::string>& files,
              const Control& control) {
    try {
        content.logs = readPrecisionLogs(path, files, control.part(0, 0.3));
        content.kind = SourceKind::PrecisionLogs;
        content.problems = content.logs->warnings;
    } catch (const NoRecords&) {
        const std::optional<Problem> failure = readTrainingLogs(content, path, control.part(0.3, 1));
        if (failure && std::filesystem::path(files.front()).filename().string().find("worker") != std::string::npos) {
            content.kind = SourceKind::PrecisionLogs;
            throw;
        }
        const std::string extension = lowerCase(std::filesystem::path(path).extension().string());
        if (failure && (std::ranges::count(split(".log .txt .out .csv .tsv .json .jsonl", " "), extension) > 0 ||
                        path.find("tfevents") != std::string::npos)) {
            content.kind = SourceKind::TrainingLog;
            throw Error(*failure);
        }
    }
}

void read(SourceContent& content, const std::string& path, const RawOptions& raw, const Control& control) {
    std::error_code unreachable;
    const bool isFolder = std::filesystem::is_directory(path, unreachable);
    const std::vector<std::string> files = precisionLogsAt(path, raw);
    if (!files.empty() && !isFolder)
        if (const std::optional<Problem> failure = readTraces(content, path, control);
            failure && (path.ends_with(".json.gz") || path.ends_with("trace.json"))) {
            content.kind = SourceKind::Trace;
            throw Error(*failure);
        }
    if (!files.empty() && !content.isOpen())
        readLogs(content, path, files, control);
    if (content.logs || (content.isOpen() && !isFolder))
        return;
    if (isFolder) {
        if (!content.runs)
            readTrainingLogs(content, path, control);
        readTraces(content, path, control);
    }
    try {
        content.dump = openDump(path, raw, control);
    } catch (const NoTensors&) {
        if (content.isOpen())
            return;
        throw;
    }
    if (results::isResult(*content.dump)) {
        content.kind = SourceKind::Result;
        content.result =
            std::make_shared<const results::SavedResult>(results::readResult(*std::exchange(content.dump, nullptr)));
        return;
    }
    content.kind = SourceKind::Dump;
    content.problems.insert(content.problems.end(), content.dump->warnings.begin(), content.dump->warnings.end());
}

} // namespace

bool isWorkspace(const std::string& path) {
    return path.ends_with(".tensorscope");
}

std::string SourceContent::description() const {
    if (result)
        return (result->shard ? "part of a result, " : "saved result, ") +
               counted(std::ssize(result->comparison.rows), "pair");
    if (dump && (runs || profile))
        return std::string("dumps") + (runs ? ", log" : "") + (profile ? ", trace" : "");
    if (dump)
        return dump->format + ", " + byteSize(dump->bytes);
    if (runs)
        return runs->runs.front().format + ", " +
               (runs->runs.size() > 1 ? counted(std::ssize(runs->runs), "run")
                                      : grouped(std::ssize(runs->runs.front().series)) + " series");
    if (profile)
        return !profile->trace             ? "layerwise profile"
               : profile->ranks.size() > 1 ? "trace, " + counted(std::ssize(profile->ranks), "rank")
                                           : "trace, " + counted(profile->trace->events, "event");
    Index records = 0;
    for (const Worker& worker : logs->workers)
        records += std::ssize(worker.records);
    return "precision log, " + counted(records, "record");
}

std::vector<std::string> SourceContent::files() const {
    std::vector<std::string> all = dump ? dump->files : logs ? logs->files : std::vector<std::string>();
    if (runs)
        all.insert(all.end(), runs->files.begin(), runs->files.end());
    if (profile)
        all.insert(all.end(), profile->files.begin(), profile->files.end());
    return all;
}

SourceContent readSource(const std::string& path, const RawOptions& raw, const Control& control) {
    SourceContent content;
    try {
        read(content, path, raw, control);
    } catch (const NoTensors& error) {
        content.problems = error.warnings();
        content.problems.insert(content.problems.begin(), error.problem());
    } catch (const std::exception& error) {
        content.problems = {problemOf(error, path)};
    }
    return content;
}

} // namespace ts::gui
