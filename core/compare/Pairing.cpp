#include "core/compare/Pairing.h"

#include "core/base/Text.h"
#include "core/compare/Limits.h"
#include "core/compare/Masks.h"
#include "core/compare/Matching.h"
#include "core/compare/Padding.h"
#include "core/compare/Remarks.h"

namespace ts {
namespace {

bool holdsLogits(const PairRow& row, const PairingOptions& options) {
    return row.status == Status::Pending &&
           (options.isLogits(row.name) || options.isLogits(row.targetName.value_or(""))) &&
           isFloating(row.baseline->type()) && isFloating(row.target->type()) && !row.target->shape().empty() &&
           row.target->shape().back() > 1;
}

/// A generation that is a token shorter is so in every tensor.
void foldRepeats(std::vector<Problem>& warnings) {
    constexpr Index mostRepeats = 10;
    std::map<std::string, Index> counts;
    for (const Problem& warning : warnings)
        counts[warning.cause] += warning.place.starts_with("tensor") ? 1 : 0;
    std::vector<Problem> folded;
    for (Problem& warning : warnings) {
        Index& count = counts[warning.cause];
        if (count > mostRepeats)
            warning.place += " and " + grouped(count - 1) + " more";
        if (count >= 0)
            folded.push_back(std::move(warning));
        count = count > mostRepeats ? -1 : count;
    }
    warnings = std::move(folded);
}

} // namespace

DimsRule DimsRule::parse(const std::string& text, std::optional<Side> side, const std::string& place) try {
    std::size_t equals = text.rfind('=');
    while (equals != std::string::npos && equals > 0 && text[equals - 1] == ':')
        equals = text.rfind('=', equals - 1);
    if (equals == std::string::npos)
        throw Error({.cause = "'" + text + "' is not of the form REGEX=DIMS"});
    return {Pattern(text.substr(0, equals), place), Dims(text.substr(equals + 1)).text, side};
} catch (const Error& error) {
    throw Error(problemOf(error, {}, place));
}

std::vector<PairRow> pairDumps(const Dump& baseline, const Dump& target, const PairingOptions& options,
                               PairingFindings& findings, std::vector<Problem>& warnings, const Control& control) {
    const Passes passes(baseline, target, options, warnings);
    Entries baselines(baseline, options.baselineStep, passes.endOf(Side::Baseline), options.concatenatesSteps);
    Entries targets(target, options.targetStep, passes.endOf(Side::Target), options.concatenatesSteps);
    findings = {passes.parting(), baselines.elementsAfterEnd};
    const Aligner aligner(baselines, targets, passes, options, warnings);
    matchEntries({&baseline, &target}, baselines, targets, aligner, options, findings, warnings, control);

    std::vector<Problem> repeated; // a mask that is also a row has its warnings there
    const Aligner maskAligner(baselines, targets, passes, options, repeated);
    std::vector<PairRow> masks;
    std::vector<PairRow> rows;
    std::vector<std::string> ofBatchLayout;
    rows.reserve(baselines.entries.size());
    const auto add = [&](const Partnership& pair) {
        control.check();
        const Entry* x = pair.baseline;
        const Entry* y = pair.target;
        const std::string& name = (x ? x : y)->first().name;
        // What the filter asks for may lie in a file that cannot be read.
        const bool hasUnknownNames = (!x || x->first().isWholeFile) && (!y || y->first().isWholeFile);
        if ((hasUnknownNames ? !options.excludes(name) : options.keeps(name)) && !aligner.addRows(pair, rows) &&
            !Passes::describesBatch(name)) {
            findings.elementsLeftOut += x->first().tensor->count();
            if (std::ranges::count(ofBatchLayout, name) == 0)
                ofBatchLayout.push_back(name);
        }
        if (namesPadding(name, options.padding) || (y && namesPadding(y->first().name, options.padding)))
            maskAligner.addRows(pair, masks);
    };
    const bool baselineLeads = &leaderOf(baseline, target) == &baseline;
    for (const bool isBaseline : {baselineLeads, !baselineLeads}) {
        for (const Entry& entry : (isBaseline ? baselines : targets).entries) {
            if (entry.partners.empty())
                add({isBaseline ? &entry : nullptr, isBaseline ? nullptr : &entry});
            else if (isBaseline == baselineLeads)
                std::ranges::for_each(entry.partners, add);
        }
    }
    foldRepeats(warnings);
    if (!ofBatchLayout.empty())
        warnings.push_back({.cause = "not compared, as no one axis holds their tokens: " + someOf(ofBatchLayout)});
    if (!masks.empty() || !passes.sharesTokens())
        applyPadding(rows, masks, baselines.names, options.padding, warnings);
    std::ranges::for_each(rows, readBooleanMaskAsAdditive);
    findings.kind = kindOf(rows, baseline, leaderOf(baseline, target));
    // Replayed logits come from the target's own hidden states, so their choices would agree whatever went wrong.
    for (PairRow& row : rows)
        row.isLogits = options.findsLogits && findings.kind != RunKind::Replay && holdsLogits(row, options);
    // llama.cpp keeps its nodes in f32, but rounds to f16 or less before each product and in its cache.
    setRunLimits(rows, findings.kind,
                 options.goesBeyondNames && baselines.hasLlamaCppNodes != targets.hasLlamaCppNodes);
    return rows;
}

} // namespace ts
