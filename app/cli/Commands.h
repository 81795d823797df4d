#pragma once

#include "app/cli/CommandLine.h"
#include "app/cli/Common.h"
#include "core/investigation/ReportContent.h"

namespace ts::cli {

/// What a command takes besides its sources, its analysis's options and the common ones: mostly where it writes.
struct Arguments {
    /// As they were typed. A command that has two separate ones has them in `first` and `second`.
    Words paths;
    std::optional<std::string> first;
    std::optional<std::string> second;
    /// The file of -o or --out.
    std::string out;
    /// Of `inspect` and `export`.
    std::optional<std::string> tensor;
    std::optional<Index> values;
    std::optional<std::string> slice;
    bool rotates = false;
    /// Of `compare` and `merge`.
    std::string save;
    std::uint32_t budgetMib = 64;
    std::string shard;
    /// Of `compare`.
    std::string saveMap;
    /// Of `compare`, `accuracy` and `inspect`.
    std::optional<Index> step;
    /// Of `capture-script`.
    std::string engine;
    /// Of `log`.
    bool follows = false;
};

/// A command line that has been parsed.
struct Invocation {
    Investigation investigation;
    /// Set if the investigation started from one, which may have given warnings.
    std::optional<SavedWorkspace> workspace;
    std::vector<Problem> warnings;
    Arguments arguments;
    CommonArguments common;
    /// Null unless pictures are wanted.
    Graphics* graphics = nullptr;

    /// It spares the paths that were typed. A command adds the files that it finds behind them.
    OutputGuard outputGuard() const;
    /// The choice of a command that shows what is stored unless it is told otherwise. Left to itself, it says on
    /// standard error if these sources could be dequantised.
    Dequantising dequantisingFor(const std::vector<OpenSource>& sources) const;
    /// Gives the dumps the step of --step, and the first of two that step plus `offset`. Throws an Error if none has
    /// it.
    void chooseStep(std::vector<OpenSource>& sources, Index offset = 0) const;
    /// The only source, as that choice shows it.
    DumpPtr openOnlyDump() const;
};

// Each returns the exit status, or throws an Error.
int runInspect(const Invocation& invocation);
int runCompare(const Invocation& invocation);
int runMerge(const Invocation& invocation);
int runExport(const Invocation& invocation);
int runRotate(const Invocation& invocation);
int runAccuracy(const Invocation& invocation);
int runLog(const Invocation& invocation);
int runTrace(const Invocation& invocation);
int runWatch(const Invocation& invocation);
int runReport(const Invocation& invocation);
int runDevices(const Invocation& invocation);
int runExample(const Invocation& invocation);

} // namespace ts::cli
