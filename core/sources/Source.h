#pragma once

#include "core/accuracy/Record.h"
#include "core/logs/LogPath.h"
#include "core/results/SavedResult.h"
#include "core/traces/Profile.h"
#include "core/watch/Reader.h"

namespace ts {

/// Each kind has a baseline and a target of its own.
enum class SourceKind { Dump, PrecisionLogs, TrainingLog, Trace, Result, Watch };
inline constexpr std::array allSourceKinds{SourceKind::Dump,  SourceKind::PrecisionLogs, SourceKind::TrainingLog,
                                           SourceKind::Trace, SourceKind::Result,        SourceKind::Watch};
std::string_view keyOf(SourceKind kind);

using Role = Side;
inline constexpr std::array bothRoles{Role::Baseline, Role::Target};

/// A file or folder that is looked at, and the part that it plays.
struct Source {
    std::string path;
    RawOptions raw;
    SourceKind kind = SourceKind::Dump;
    std::optional<Role> role;
    /// The one step to use; nothing for all.
    std::optional<Index> step;

    bool operator==(const Source&) const = default;
};

/// A source with what it turned out to hold.
struct OpenSource : Source {
    /// The one that `kind` names is set, unless reading failed.
    DumpPtr dump;
    RunRecordsPtr logs;
    std::shared_ptr<const results::SavedResult> result;
    /// The runs as last read, and what reads on in them. A folder may have these as well as a dump.
    std::shared_ptr<const logs::Runs> runs;
    std::shared_ptr<logs::LogPath> logReader;
    /// A folder may have this too beside the others.
    traces::ProfilePtr profile;
    /// A watched run as last read, and what reads on in it.
    watch::RecordPtr watched;
    std::shared_ptr<watch::Reader> watchReader;
    /// If it is not open, the first says why.
    std::vector<Problem> problems;
    /// It is being read in the background.
    bool loading = false;

    const Source& plain() const { return *this; }
    bool isOpen() const { return dump || logs || runs || profile || result || watched; }
    /// Why it could not be read; null if it could, or while it is being read.
    const Problem* failure() const { return loading || isOpen() ? nullptr : &problems.front(); }
    /// Its kind and size, as in "npz, 3.2 MiB".
    std::string description() const;
    std::vector<std::string> files() const;
};

/// Without "..", "." or a slash at the end.
std::string absolutePath(const std::string& path);

} // namespace ts
