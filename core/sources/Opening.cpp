#include "core/sources/Opening.h"

#include "core/accuracy/PrecisionLogs.h"
#include "core/base/InputFile.h"
#include "core/base/Text.h"
#include "core/cpu/Parallel.h"
#include "core/dumps/Folder.h"
#include "core/dumps/Formats.h"
#include "core/text/Unicode.h"

#include <algorithm>
#include <filesystem>

namespace ts {
namespace {

bool isConsoleCapture(std::string_view name) {
    constexpr std::string_view prefix = "workerlog.";
    return name.starts_with(prefix) && parseNumber<unsigned>(name.substr(prefix.size()));
}

void addProblems(OpenSource& source, const std::vector<Problem>& problems) {
    source.problems.insert(source.problems.end(), problems.begin(), problems.end());
}

void addDump(OpenSource& source, const Control& control) {
    source.dump = openDump(source.path, source.raw, control);
    source.kind = SourceKind::Dump;
    addProblems(source, source.dump->warnings);
}

void addRecords(OpenSource& source, const std::vector<std::string>& files, const Control& control) {
    source.logs = readPrecisionLogs(source.path, files, control);
    source.kind = SourceKind::PrecisionLogs;
    addProblems(source, source.logs->warnings);
}

void addRuns(OpenSource& source, const std::optional<std::string>& label, const logs::ReadOptions& options,
             const Control& control) {
    const auto reader = std::make_shared<logs::LogPath>(source.path, label, options);
    source.runs = reader->update(control);
    source.logReader = reader;
    source.kind = SourceKind::TrainingLog;
    addProblems(source, source.runs->warnings);
}

void addProfile(OpenSource& source, std::optional<std::int64_t> rank, const Control& control) {
    source.profile = traces::readProfile(source.path, rank, control);
    source.kind = source.runs ? source.kind : SourceKind::Trace;
    addProblems(source, source.profile->warnings);
}

void addWatch(OpenSource& source, const Control& control) {
    source.kind = SourceKind::Watch;
    const auto reader = std::make_shared<watch::Reader>(source.path);
    source.watched = reader->update(control);
    source.watchReader = reader;
    addProblems(source, source.watched->warnings);
}

/// The problem of a reader that finds nothing of its kind; any other error passes through.
template <class Absent, class Read> std::optional<Problem> absenceIn(Read read) try {
    read();
    return std::nullopt;
} catch (const Absent& error) {
    return error.problem();
}

/// Tries each kind in turn on one source.
class KindFinder {
public:
    KindFinder(OpenSource& source, logs::ReadOptions logOptions, const Control& control)
        : m_source(source), m_path(source.path), m_logOptions(std::move(logOptions)), m_control(control) {
        m_logOptions.findsAnyLog = true;
    }

    void read() {
        if (!watch::rankFilesAt(m_path).empty())
            return addWatch(m_source, m_control);
        const std::vector<std::string> files = precisionLogsAt(m_path, m_source.raw);
        if (!files.empty() && !isFolder(m_path))
            if (const std::optional<Problem> failure = tryTrace();
                failure && (m_unreadTrace || m_path.ends_with(".json.gz") || m_path.ends_with("trace.json")))
                refuseAs(SourceKind::Trace, *failure);
        if (!files.empty() && !m_source.isOpen())
            tryLogs(files);
        if (m_source.logs || (m_source.isOpen() && !isFolder(m_path)))
            return;
        if (isFolder(m_path)) {
            if (!m_source.runs)
                tryRuns(m_control);
            if (!m_source.profile && !m_unreadTrace)
                tryTrace();
        }
        tryDump();
        if (m_unreadTrace)
            m_source.problems.push_back(*m_unreadTrace);
    }

private:
    [[noreturn]] void refuseAs(SourceKind kind, const Problem& problem) {
        m_source.kind = kind;
        throw Error(problem);
    }

    std::optional<Problem> tryRuns(const Control& control) {
        return absenceIn<Error>([&] { addRuns(m_source, m_path, m_logOptions, control); });
    }

    std::optional<Problem> tryTrace() try {
        addProfile(m_source, {}, m_control);
        return std::nullopt;
    } catch (const traces::UnreadTrace& error) {
        return m_unreadTrace = error.problem();
    } catch (const traces::NotATrace& error) {
        return error.problem();
    }

    /// A file of no dump format may be either kind of log. If it is neither, its name decides which error helps most.
    void tryLogs(const std::vector<std::string>& files) {
        const std::optional<Problem> noRecords =
            absenceIn<NoRecords>([&] { addRecords(m_source, files, m_control.part(0, 0.3)); });
        const std::optional<Problem> noMetrics = noRecords ? tryRuns(m_control.part(0.3, 1)) : std::nullopt;
        if (!noMetrics)
            return;
        if (isFolder(m_path) && !absenceIn<NoTensors>([&] { openDump(m_path, m_source.raw, m_control); }))
            return;
        if (isFolder(m_path) && (!tryTrace() || m_unreadTrace)) // Ray names its profiles after its workers
            return;
        if (std::filesystem::path(files.front()).filename().string().find("worker") != std::string::npos)
            refuseAs(SourceKind::PrecisionLogs, *noRecords);
        const std::string extension = lowerCase(std::filesystem::path(m_path).extension().string());
        if (isAmong(extension, ".log .txt .out .csv .tsv .json .jsonl") || logs::isNamedAsEvents(m_path) ||
            logs::isNamedAsVisualDl(m_path))
            refuseAs(SourceKind::TrainingLog, *noMetrics);
    }

    void tryDump() try {
        addDump(m_source, m_control);
        if (!results::isResult(*m_source.dump))
            return;
        m_source.kind = SourceKind::Result;
        m_source.problems.clear(); // those of the HDF5 file as a dump
        m_source.result =
            std::make_shared<const results::SavedResult>(results::readResult(*std::exchange(m_source.dump, nullptr)));
    } catch (const NoTensors&) {
        if (!m_source.isOpen() && m_unreadTrace)
            refuseAs(SourceKind::Trace, *m_unreadTrace);
        if (!m_source.isOpen())
            throw;
    }

    OpenSource& m_source;
    const std::string& m_path;
    logs::ReadOptions m_logOptions;
    const Control& m_control;
    /// Why a file that is known by its format gave no trace.
    std::optional<Problem> m_unreadTrace;
};

} // namespace

bool isWorkspace(const std::string& path) {
    return path.ends_with(".tensorscope");
}

bool mayBeRaw(const std::string& path) try {
    if (isFolder(path) || promisesTensors(path) || isDumpFile(path))
        return false;
    const BytesPtr file = openInputFile(path);
    const std::string head = file->head(4096);
    return !head.empty() && (hasDumpExtension(path) || head.find('\0') != std::string::npos ||
                             validUtf8(head).size() > head.size() * 5 / 4);
} catch (const Error&) {
    return false;
}

OpenSource readSource(const Source& source, const logs::ReadOptions& logOptions, const Control& control) {
    OpenSource open{source};
    open.kind = SourceKind::Dump;
    try {
        KindFinder(open, logOptions, control).read();
    } catch (const NoTensors& error) {
        open.problems = {error.problem()};
        addProblems(open, error.warnings());
    } catch (const std::exception& error) {
        open.problems = {problemOf(error, source.path)};
    }
    if (source.role && !open.isOpen())
        open.kind = source.kind;
    if (open.dump && open.step && !std::ranges::binary_search(open.dump->steps(), *open.step))
        open.step.reset();
    return open;
}

std::vector<OpenSource> openTensors(const std::vector<Source>& sources, const Control& control) {
    std::vector<OpenSource> opened(sources.size());
    std::vector<std::exception_ptr> errors(sources.size());
    parallelFor(sources.size(), [&](std::size_t at) {
        try {
            addDump(opened[at] = {sources[at]}, at == 0 ? control : control.quiet());
        } catch (const std::exception&) {
            errors[at] = std::current_exception();
        }
    });
    for (const std::exception_ptr& error : errors)
        if (error)
            std::rethrow_exception(error);
    return opened;
}

OpenSource openRecords(const Source& source, const Control& control) {
    OpenSource open{source};
    const std::vector<std::string> files = precisionLogsAt(source.path, source.raw);
    if (files.empty())
        addDump(open, control);
    else if (const std::optional<Problem> noRecords = absenceIn<NoRecords>([&] { addRecords(open, files, control); }))
        if (!isFolder(source.path) || absenceIn<NoTensors>([&] { addDump(open, control); }))
            throw Error(*noRecords);
    return open;
}

OpenSource openRuns(const Source& source, const std::optional<std::string>& label, logs::ReadOptions options,
                    const Control& control) {
    OpenSource open{source};
    const auto read = [&] { addRuns(open, label, options, control); };
    const std::optional<Problem> noMetrics = absenceIn<logs::NoMetrics>(read);
    options.findsAnyLog = true;
    if (noMetrics && (!isFolder(source.path) || absenceIn<Error>(read)))
        throw Error(*noMetrics);
    return open;
}

OpenSource openTrace(const Source& source, std::optional<std::int64_t> rank, const Control& control) {
    OpenSource open{source};
    addProfile(open, rank, control);
    return open;
}

std::vector<std::string> precisionLogsAt(const std::string& path, const RawOptions& raw) {
    if (!isFolder(path))
        return raw.dtype || isDumpFile(path) ? std::vector<std::string>() : std::vector{path};
    std::vector<std::string> names = listFolder(path).files;
    std::ranges::sort(names, naturalLess);
    for (const bool captures : {false, true}) {
        std::vector<std::string> logs;
        for (const std::string& name : names)
            if ((captures ? isConsoleCapture(name) : name.find("worker_") != std::string::npos) &&
                !isDumpFile(joinPath(path, name)))
                logs.push_back(joinPath(path, name));
        if (!logs.empty())
            return logs;
    }
    return {};
}

} // namespace ts
