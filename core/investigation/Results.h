#pragma once

#include "core/anatomy/Anatomy.h"
#include "core/inspect/Inspection.h"
#include "core/investigation/Investigation.h"
#include "core/investigation/RunSet.h"
#include "core/investigation/TraceSides.h"
#include "core/rotate/RotationOutput.h"
#include "core/traces/Breakdown.h"

namespace ts {

/// What each analysis finds in an investigation. One whose sources are not there leaves its part empty.
struct Results {
    /// Two dumps or a saved result give a comparison, and one dump alone an inspection.
    std::shared_ptr<const Comparison> comparison;
    std::shared_ptr<const results::SavedResult> saved;
    std::shared_ptr<const Inspection> inspection;

    /// The rows of either. The anatomy is null if there is neither.
    Roster roster;
    AnatomyPtr anatomy;

    RankedTensors ranking;
    Channel rotated = Baseline;
    /// Of the one tensor that is asked for; or, if only values are, of the one that gains most.
    std::shared_ptr<const RotationStudy> rotation;
    std::optional<RotatedValues> rotatedValues;

    AccuracyPtr accuracy;

    RunSet runs;
    std::vector<logs::Occurrence> occurrences;

    /// A side for each study.
    traces::Breakdown breakdown;
    std::vector<TraceSide> traced;
    /// The table that is asked for or in view.
    traces::TableKind tracedTable = traces::TableKind::Ops;

    struct WatchedRun {
        std::string name;
        watch::RecordPtr record;
        /// The tensors that were kept at its finding, and what is found in them alone; null if there are none,
        /// or if they are the investigation's own dump.
        SourceList keptSources;
        std::shared_ptr<const Results> kept;
    };
    std::vector<WatchedRun> watches;

    /// The sources' too, without repeats.
    std::vector<Problem> warnings;

    /// Whether the analysis of that command had an input.
    bool has(std::string_view command) const;
    /// A watched run gives the verdict unless two dumps are compared: a dump alone is likely the one that it has kept.
    bool isLedByWatch() const { return !watches.empty() && !comparison; }
};

/// The comparison or the inspection alone, with its anatomy.
Results comparisonOf(const CompareRequest& request, const SourceList& sources, const Backend& backend,
                     const Control& control = {});

/// The analysis of the traces alone.
Results breakdownOf(const Investigation& investigation, const SourceList& sources, const Control& control = {});

/// Runs every analysis, but the comparison if `known` has it. `sources` are the investigation's, read. Throws an Error
/// if an option names a tensor, series, rank, step or phase that they lack.
Results resultsOf(const Investigation& investigation, const SourceList& sources, const BackendPtr& backend,
                  const Control& control = {}, Results known = {});

} // namespace ts
