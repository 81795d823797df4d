#pragma once

#include "core/accuracy/Record.h"
#include "core/logs/LogPath.h"
#include "core/results/SavedResult.h"
#include "core/traces/Profile.h"

#include <array>

namespace ts::gui {

/// Each kind has a baseline and a target of its own.
enum class SourceKind { Dump, PrecisionLogs, TrainingLog, Trace, Result };
inline constexpr std::array allSourceKinds{SourceKind::Dump, SourceKind::PrecisionLogs, SourceKind::TrainingLog,
                                           SourceKind::Trace, SourceKind::Result};

/// What a file or folder turned out to hold.
struct SourceContent {
    SourceKind kind = SourceKind::Dump;
    /// The one that `kind` names is set, unless reading failed.
    DumpPtr dump;
    RunRecordsPtr logs;
    std::shared_ptr<const results::SavedResult> result;
    /// The runs as first read, and what reads on in them. A folder may have these as well as a dump.
    std::shared_ptr<const logs::Runs> runs;
    std::shared_ptr<logs::LogPath> logReader;
    /// A folder may have this too beside the others.
    traces::ProfilePtr profile;
    /// If it is not open, the first says why.
    std::vector<Problem> problems;

    bool isOpen() const { return dump || logs || runs || profile || result; }
    /// Its kind and size, as in "npz, 3.2 MiB".
    std::string description() const;
    std::vector<std::string> files() const;
};

bool isWorkspace(const std::string& path);

/// Tells the kind by content, and reads the index or the records. Throws only Cancelled.
SourceContent readSource(const std::string& path, const RawOptions& raw, const Control& control);

} // namespace ts::gui
