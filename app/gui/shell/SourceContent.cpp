#include "app/gui/shell/SourceContent.h"

#include "core/accuracy/PrecisionLogs.h"
#include "core/base/Text.h"

#include <filesystem>

namespace ts::gui {
namespace {

/// Any file of no dump format may be a log; without records, its name decides which error helps more.
bool isNamedLikeALog(const std::filesystem::path& file) {
    return file.extension() == ".log" || file.filename().string().find("worker") != std::string::npos;
}

void read(SourceContent& content, const std::string& path, const RawOptions& raw, const Control& control) {
    if (const std::vector<std::string> logs = precisionLogsAt(path, raw); !logs.empty()) {
        try {
            content.logs = readPrecisionLogs(path, logs, control);
            content.kind = SourceKind::PrecisionLogs;
            content.problems = content.logs->warnings;
            return;
        } catch (const NoRecords&) {
            if (isNamedLikeALog(logs.front())) {
                content.kind = SourceKind::PrecisionLogs;
                throw;
            }
        }
    }
    content.dump = openDump(path, raw, control);
    content.problems = content.dump->warnings;
}

} // namespace

std::string SourceContent::description() const {
    if (dump)
        return dump->format + ", " + byteSize(dump->bytes);
    Index records = 0;
    for (const Worker& worker : logs->workers)
        records += std::ssize(worker.records);
    return "precision log, " + counted(records, "record");
}

std::vector<std::string> SourceContent::files() const {
    return dump ? dump->files : logs ? logs->files : std::vector<std::string>();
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
