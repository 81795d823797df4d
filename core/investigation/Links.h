#pragma once

// Where the selection of each page leads.
#include "core/accuracy/Accuracy.h"
#include "core/anatomy/Roster.h"
#include "core/investigation/Notes.h"
#include "core/sources/SourceList.h"

namespace ts {

struct Link {
    std::string text;
    Place to;
    /// Empty if it can be followed.
    std::string whyNot;
};

/// `row` is null unless a pair of open dumps is selected.
std::vector<Link> linksFromPair(const SourceList& sources, const PairRow* row);
std::vector<Link> linksFromStep(const SourceList& sources, std::optional<double> step);
/// `slice` may be `none`, and `trace` is then not looked at.
std::vector<Link> linksFromSlice(const SourceList& sources, const traces::Trace* trace, traces::SliceId slice);
/// Leads to the offending element.
std::vector<Link> linksFromAccuracy(const SourceList& sources, const Accuracy* accuracy,
                                    std::optional<std::size_t> row);

/// Leads to the tensors that were kept at the first NaN or infinity. `record` may be null.
std::vector<Link> linksFromWatch(const watch::Record* record);

/// Among those tensors, the one with NaN or infinity that the finding names, or else the first with any, or else the
/// one that it names.
std::optional<std::size_t> keptOffender(const Roster& kept, std::string_view name);

/// The steps of the baseline's dump, rising.
std::vector<Index> dumpedSteps(const SourceList& sources);

} // namespace ts
