#include "core/compare/Pairing.h"

#include "core/base/Text.h"
#include "core/compare/Aligning.h"
#include "core/compare/Padding.h"

namespace ts {
namespace {

void marry(Entry& baseline, Entry& target) {
    baseline.partner = &target;
    target.partner = &baseline;
}

/// A line that a spreadsheet has quoted, or that has its sides swapped, is sound and matches nothing.
void warnOfIdleLines(const NameMap& map, const std::vector<TensorName>& baseline, std::vector<Problem>& warnings) {
    std::vector<std::string_view> names;
    for (const TensorName& name : baseline)
        for (const std::string_view form : {name.name, name.withoutFile})
            if (!form.empty())
                names.push_back(form);
    if (const std::vector<int> idle = map.idleLines(names); !idle.empty())
        warnings.push_back(
            {.file = map.path(),
             .place = "line " + std::to_string(idle.front()),
             .cause = "it matches no name of the baseline" +
                      (idle.size() > 1 ? ", and nor do " + counted(std::ssize(idle) - 1, "later line") : "")});
}

void pairEntries(Entries& baseline, Entries& target, const NameMap& map, Index offset, std::vector<Problem>& warnings) {
    if (baseline.entries.size() == 1 && target.entries.size() == 1)
        return marry(baseline.entries.front(), target.entries.front());
    const std::vector<std::optional<std::size_t>> partners = pairNames(baseline.names, target.names, map, warnings);
    if (!map.path().empty() && std::ranges::count(partners, std::optional<std::size_t>()) > 0)
        warnOfIdleLines(map, baseline.names, warnings);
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
    // The first of the items that were appended to a file is named after it, and two files seldom have one name.
    const auto isFreeLead = [](const Entries& side) {
        return !side.entries.empty() && !side.entries.front().partner &&
               (side.entries.size() == 1 || side.entries.front().first().isNameless);
    };
    if (isFreeLead(baseline) && isFreeLead(target))
        marry(baseline.entries.front(), target.entries.front());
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
    pairEntries(baselines, targets, options.map, options.stepDistance(), warnings);

    const Aligner aligner(baselines, targets, options, warnings);
    std::vector<Problem> repeated; // a mask that is also a row has its warnings there
    const Aligner maskAligner(baselines, targets, options, repeated);
    std::vector<PairRow> masks;
    std::vector<PairRow> rows;
    rows.reserve(baselines.entries.size());
    const auto add = [&](const Entry& entry, bool isBaseline) {
        const Entry* x = isBaseline ? &entry : entry.partner;
        const std::string& name = (x ? *x : entry).first().name;
        const Entry* y = isBaseline ? entry.partner : &entry;
        // What the filter asks for may lie in a file that cannot be read.
        const bool hasUnknownNames = (!x || x->first().isWholeFile) && (!y || y->first().isWholeFile);
        if (hasUnknownNames ? !options.excludes(name) : options.keeps(name))
            aligner.addRows(x, y, rows);
        if (namesPadding(name, options.padding) || (y && namesPadding(y->first().name, options.padding)))
            maskAligner.addRows(x, y, masks);
    };
    const bool baselineLeads = &leaderOf(baseline, target) == &baseline;
    for (const Entry& entry : (baselineLeads ? baselines : targets).entries)
        add(entry, baselineLeads);
    for (const Entry& entry : (baselineLeads ? targets : baselines).entries)
        if (!entry.partner)
            add(entry, !baselineLeads);
    applyPadding(rows, masks, baselines.names, options.padding, warnings);
    return rows;
}

} // namespace ts
