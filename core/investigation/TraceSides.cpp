#include "core/investigation/TraceSides.h"

#include "core/base/Text.h"
#include "core/options/Fields.h"

#include <algorithm>

namespace ts {

std::optional<traces::Scope> TraceSide::scopeAt(std::optional<std::int64_t> step) const {
    if (!step)
        return traces::Scope();
    if (!profile->trace || std::ranges::count(profile->trace->steps, *step, &traces::Step::number) == 0)
        return std::nullopt;
    return scopeOfStep(*profile->trace, *step, profile->path);
}

std::vector<TraceSide> traceSides(const SourceList& sources) {
    std::vector<TraceSide> sides;
    for (const Role role : bothRoles)
        if (const OpenSource* holder = sources.traceHolder(role))
            sides.push_back({sources.shortName(*holder), role, holder->profile});
    return sides;
}

std::vector<TraceSide> atRank(std::vector<TraceSide> sides, std::optional<std::int64_t> rank, const Control& control) {
    for (TraceSide& side : sides) {
        const std::vector<traces::Rank>& ranks = side.profile->ranks;
        if (const std::size_t at = std::ranges::find(ranks, rank, &traces::Rank::rank) - ranks.begin();
            at < ranks.size() && at != side.profile->chosen)
            side.profile = traces::withRank(*side.profile, at, control);
    }
    return sides;
}

std::vector<Problem> dropUnmet(const std::vector<TraceSide>& sides, traces::TraceRequest& request) {
    std::vector<Problem> problems;
    const auto require = [&](auto& choice, const std::string& what, Words (*offersOf)(const traces::Profile&)) {
        const std::string wanted = Json(choice).spelling();
        const auto offersIt = [&](const TraceSide& side) {
            return std::ranges::count(offersOf(*side.profile), wanted) > 0;
        };
        if (!choice || std::ranges::any_of(sides, offersIt))
            return;
        choice.reset();
        if (sides.empty())
            return;
        const Words offers = offersOf(*sides.front().profile);
        problems.push_back({.file = sides.front().profile->path,
                            .cause = "it has no " + what + " " + wanted,
                            .remedy = offers.empty() ? "it has no " + what + "s at all"
                                                     : "its " + what + "s are " + join(offers, ", ")});
    };
    require(request.rank, "rank", [](const traces::Profile& profile) {
        return field::namesOf(profile.ranks, [](const traces::Rank& rank) { return std::to_string(rank.rank); });
    });
    require(request.step, "step", [](const traces::Profile& profile) {
        return field::namesOf(profile.overview.steps,
                              [](const traces::StepTimes& times) { return std::to_string(times.step.number); });
    });
    require(request.phase, "phase", [](const traces::Profile& profile) {
        Words names =
            field::namesOf(profile.phases, [](const traces::Phase& phase) { return phase.name.value_or(""); });
        std::erase(names, "");
        return names;
    });
    return problems;
}

traces::TableKind usualTable(const traces::Profile& profile, bool isPair) {
    const bool hasModules = profile.overview.counts[static_cast<std::size_t>(traces::Kind::Module)] > 0;
    return !profile.trace || (hasModules && !isPair) ? traces::TableKind::Summary : traces::TableKind::Ops;
}

} // namespace ts
