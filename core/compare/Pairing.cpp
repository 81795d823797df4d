#include "core/compare/Pairing.h"

#include "core/compare/Aligning.h"

namespace ts {
namespace {

void marry(Entry& baseline, Entry& target) {
    baseline.partner = &target;
    target.partner = &baseline;
}

void pairEntries(Entries& baseline, Entries& target, const NameMap& map, Index offset, std::vector<Problem>& warnings) {
    if (baseline.entries.size() == 1 && target.entries.size() == 1)
        return marry(baseline.entries.front(), target.entries.front());
    const std::vector<std::optional<std::size_t>> partners = pairNames(baseline.names, target.names, map, warnings);
    for (std::size_t name = 0; name < partners.size(); ++name) {
        if (!partners[name])
            continue;
        const auto& baselineSteps = baseline.steps[name];
        const auto& targetSteps = target.steps[*partners[name]];
        if (!baselineSteps.begin()->first || !targetSteps.begin()->first) {
            marry(baseline.entries[baselineSteps.begin()->second], target.entries[targetSteps.begin()->second]);
            continue;
        }
        for (const auto& [step, entry] : targetSteps)
            if (const auto found = baselineSteps.find(*step + offset); found != baselineSteps.end())
                marry(baseline.entries[found->second], target.entries[entry]);
    }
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
                               std::vector<Problem>& warnings) {
    Entries baselines(baseline, options.baselineStep, options.concatenatesSteps);
    Entries targets(target, options.targetStep, options.concatenatesSteps);
    const bool bothChosen = options.baselineStep && options.targetStep;
    pairEntries(baselines, targets, options.map,
                bothChosen ? *options.baselineStep - *options.targetStep : options.stepOffset, warnings);

    const Aligner aligner(baselines, targets, options, warnings);
    std::vector<PairRow> rows;
    rows.reserve(baselines.entries.size());
    const auto add = [&](const Entry& entry, bool isBaseline) {
        const Entry* x = isBaseline ? &entry : entry.partner;
        const std::string& name = (x ? *x : entry).first().name;
        if (options.keeps(name))
            aligner.addRows(x, isBaseline ? entry.partner : &entry, rows);
    };
    const bool baselineLeads = &leaderOf(baseline, target) == &baseline;
    for (const Entry& entry : (baselineLeads ? baselines : targets).entries)
        add(entry, baselineLeads);
    for (const Entry& entry : (baselineLeads ? targets : baselines).entries)
        if (!entry.partner)
            add(entry, !baselineLeads);
    return rows;
}

} // namespace ts
