#pragma once

// What the analyses of tensors work on, given the sources and the requests.
#include "core/inspect/Inspection.h"
#include "core/investigation/Requests.h"
#include "core/rotate/RotationStudy.h"
#include "core/sources/SourceList.h"

namespace ts {

/// Pairs two dumps at their chosen steps, and measures nothing.
Comparison planComparison(const OpenSource& baseline, const OpenSource& target, const CompareRequest& request,
                          const Control& control = {});
/// Lists what a comparison would of one dump alone.
Inspection planInspection(const OpenSource& source, const CompareRequest& request);

/// Each of its tensors as a pair that has only that side.
std::vector<PairRow> unmatchedRows(const Inspection& inspection, Side side);

/// The baseline's and the target's, as they are stored; either may be null.
std::array<DumpPtr, 2> openDumps(const SourceList& sources);
/// The source whose saved result is shown, if any.
const OpenSource* resultHolder(const SourceList& sources);
/// A saved result under the options that need no values. It keeps its own where the request sets none, and gets a
/// warning if the request sets others.
results::SavedResult judgedAgain(results::SavedResult saved, const CompareRequest& request);

/// The difference of each pair that has one, under its label.
std::vector<RankedTensor> differencesOf(const Comparison& comparison);
/// As chosenTensor(), but a name may be given with or without its step and its rank, so long as one tensor has it.
RankedTensor namedTensor(const Dump& dump, const std::optional<std::string>& wanted, std::optional<Index> step = {});
RankedTensor namedDifference(const Comparison& comparison, const std::optional<std::string>& wanted);
/// Whose tensors the open dumps allow to be rotated.
std::vector<Channel> rotatableChannels(const SourceList& sources);
/// Those of one of them. Throws an Error if the request names a tensor that is not there.
std::vector<RankedTensor> tensorsToRotate(const SourceList& sources, const Requests& requests, Channel channel);

/// What the open sources allow, the likeliest first.
std::vector<AccuracyInput> accuracyInputs(const SourceList& sources);
/// The one that is asked for, if they allow it.
AccuracyInput accuracyInputOf(const SourceList& sources, const AccuracyRequest& request);
/// The sources in the places of fp32 and fp16; either may be null.
std::array<const OpenSource*, 2> accuracySources(const SourceList& sources, AccuracyInput input);
/// Throws an Error if one is a dump and the other is not.
LineupPtr lineUp(const OpenSource& wide, const OpenSource* narrow, Dequantising choice, const Backend& backend,
                 const Control& control = {});

} // namespace ts
