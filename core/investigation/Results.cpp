#include "core/investigation/Results.h"

#include "core/investigation/TensorWork.h"
#include "core/investigation/ViewJson.h"

#include <algorithm>
#include <set>

namespace ts {
namespace {

void addComparison(Results& results, const CompareRequest& request, const SourceList& sources, const Backend& backend,
                   const Control& control) {
    const OpenSource* baseline = sources.openHolderOf(Role::Baseline);
    const OpenSource* target = sources.openHolderOf(Role::Target);
    if (const OpenSource* holder = resultHolder(sources)) {
        results.saved = std::make_shared<const results::SavedResult>(judgedAgain(*holder->result, request));
        results.comparison = {results.saved, &results.saved->comparison};
    } else if (baseline && target) {
        const auto comparison =
            std::make_shared<Comparison>(planComparison(*baseline, *target, request, control.quiet()));
        measureAll(*comparison, backend, control);
        results.comparison = comparison;
    } else if (baseline || target) {
        const auto inspection = std::make_shared<Inspection>(planInspection(baseline ? *baseline : *target, request));
        measureAll(*inspection, backend, control);
        results.inspection = inspection;
    }
}

void addAnatomy(Results& results, const SourceList& sources, const Control& control) {
    const Side side = sources.openHolderOf(Role::Baseline) ? Side::Baseline : Side::Target;
    if (results.inspection)
        results.roster = {
            std::make_shared<const Comparison>(Comparison{.rows = unmatchedRows(*results.inspection, side)}),
            results.inspection};
    else if (results.comparison)
        results.roster = {results.comparison};
    else
        return;
    results.anatomy = std::make_shared<const Anatomy>(
        results.roster, results.saved ? std::array<DumpPtr, 2>() : openDumps(sources), control);
}

void addRanking(Results& results, const Investigation& investigation, const SourceList& sources,
                const BackendPtr& backend, const Control& control) {
    const std::vector<Channel> channels = rotatableChannels(sources);
    if (channels.empty())
        return;
    const auto viewed = std::ranges::find(channels, investigation.views["rotate"]["source"].asInteger(),
                                          [](Channel channel) { return static_cast<Index>(channel); });
    results.rotated = viewed == channels.end() ? channels.front() : *viewed;
    const RotateRequest& request = investigation.requests.rotate;
    const auto tensors =
        std::make_shared<std::vector<RankedTensor>>(tensorsToRotate(sources, investigation.requests, results.rotated));
    results.ranking = tensors;
    std::vector<std::size_t> best{0};
    if (!request.onlyTensor()) {
        studyAll(*tensors, request.forRanking(), *backend, control);
        best = request.values ? rankedRows(*tensors) : std::vector<std::size_t>();
    }
    if (best.empty())
        return;
    RankedTensor& chosen = (*tensors)[best.front()];
    try {
        results.rotation = chosen.study = std::make_shared<const RotationStudy>(
            studyRotation(chosen.name, chosen.tensor, request.forRanking(), *backend, control.quiet()));
    } catch (const Error& error) {
        throw Error(problemOf(error, {}, "tensor '" + chosen.name + "'"));
    }
    if (request.values)
        results.rotatedValues = collectRotated(*results.rotation, *request.values, nullptr, backend, control.quiet());
}

void addAccuracy(Results& results, const Requests& requests, const SourceList& sources, const Backend& backend,
                 const Control& control) {
    const AccuracyRequest& request = requests.accuracy;
    const auto [wide, narrow] = accuracySources(sources, accuracyInputOf(sources, request));
    if (!wide)
        return;
    const LineupPtr lineup = lineUp(*wide, narrow, requests.compare.dequantising, backend, control.part(0, 0.7));
    const auto accuracy = std::make_shared<Accuracy>(lineup, request.settingsFor(*lineup));
    accuracy->addForecasts(backend, control.part(0.7, 1));
    results.accuracy = accuracy;
}

void addRuns(Results& results, const logs::LogRequest& request, const SourceList& sources) {
    results.runs = RunSet(sources, request);
    if (!results.runs.unmet.empty())
        throw Error(results.runs.unmet.front());
    results.occurrences = logs::occurrencesOf(results.runs.runs, request.output.tolerance);
}

void addBreakdown(Results& results, const Investigation& investigation, const SourceList& sources,
                  const Control& control) {
    traces::TraceRequest request = investigation.requests.trace;
    const std::vector<TraceSide> sides = atRank(traceSides(sources), request.rank, control);
    if (sides.empty())
        return;
    if (const std::vector<Problem> unmet = dropUnmet(sides, request); !unmet.empty())
        throw Error(unmet.front());
    const Json& view = investigation.views["trace"];
    const TraceSide& shown = view["side"].spelling() == "Target" ? sides.back() : sides.front();
    const std::optional<Interval> range =
        request.step || !shown.profile->trace ? std::nullopt : intervalIn(view["range"]);
    results.breakdown = {.only = request.table, .limits = request.limits()};
    const auto* viewed = std::ranges::find(traceTableTitles, view["table"].spelling());
    results.tracedTable =
        request.table.value_or(viewed == traceTableTitles.end() ? usualTable(*shown.profile, sides.size() > 1)
                                                                : traces::allTables[viewed - traceTableTitles.begin()]);
    // The table of every call is long, so it is made only if it is asked for.
    const std::vector tables{traces::TableKind::Ops, traces::TableKind::Kernels, traces::TableKind::Summary,
                             results.tracedTable};
    for (const TraceSide& side : sides) {
        std::optional<traces::Scope> scope = side.scopeAt(request.step);
        if (range && &side != &shown) // it means nothing in the other trace
            continue;
        if (range) {
            const auto timeAt = [&](double time) {
                return side.profile->trace->origin + std::llround(std::clamp(time, -1e18, 1e18));
            };
            scope = {timeAt(range->low), timeAt(range->high), true};
        }
        if (!scope) {
            results.warnings.push_back(
                {.file = side.profile->path,
                 .cause = "it has no step " + std::to_string(*request.step) + ", so it is left out"});
            continue;
        }
        results.traced.push_back(side);
        results.breakdown.studies.push_back(
            study(side.profile, *scope, side.profile->phaseIfAny(request.phase), tables, control));
    }
}

void addWatches(Results& results, const SourceList& sources, const Backend& backend, const Control& control) {
    for (const OpenSource* source : sources.watches()) {
        Results::WatchedRun& run =
            results.watches.emplace_back(Results::WatchedRun{sources.shortName(*source), source->watched});
        std::ranges::copy(run.record->warnings, std::back_inserter(results.warnings));
        const std::optional<std::string> dump = run.record->finding ? run.record->finding->dump : std::nullopt;
        const OpenSource* alone = results.inspection ? sources.openHolderOf(Role::Baseline) : nullptr;
        if (!dump || (alone && alone->path == absolutePath(*dump)))
            continue;
        run.keptSources = SourceList::read({{*dump}}, true, {}, control);
        if (const OpenSource& kept = run.keptSources.all().front(); kept.dump)
            run.kept = std::make_shared<const Results>(comparisonOf({}, run.keptSources, backend, control));
        else
            std::ranges::copy(kept.problems, std::back_inserter(results.warnings));
    }
}

std::vector<Problem> warningsOf(const Results& results, const SourceList& sources, const Backend& backend) {
    std::vector<Problem> all;
    std::set<std::string> seen;
    const auto note = [&](const std::vector<Problem>& problems) {
        for (const Problem& problem : problems)
            if (seen.insert(problem.text()).second)
                all.push_back(problem);
    };
    for (const OpenSource& source : sources.all())
        note(source.problems);
    if (results.comparison) {
        note(results.comparison->allWarnings());
        for (const PairRow& row : results.comparison->rows)
            if (row.problem)
                note({*row.problem});
    }
    if (results.inspection)
        note(results.inspection->warnings);
    if (results.ranking)
        note(rankingWarnings(*results.ranking, {}));
    if (results.rotation)
        note(results.rotation->warnings);
    if (results.accuracy)
        note(results.accuracy->lineup().warnings);
    note(results.breakdown.warnings());
    note(results.warnings);
    note(backend.warnings());
    return all;
}

} // namespace

bool Results::has(std::string_view command) const {
    return command == "compare"    ? comparison || inspection
           : command == "rotate"   ? ranking != nullptr
           : command == "accuracy" ? accuracy != nullptr
           : command == "log"      ? !runs.runs.empty()
                                   : !traced.empty();
}

Results comparisonOf(const CompareRequest& request, const SourceList& sources, const Backend& backend,
                     const Control& control) {
    Results results;
    addComparison(results, request, sources, backend, control);
    addAnatomy(results, sources, control.quiet());
    return results;
}

Results breakdownOf(const Investigation& investigation, const SourceList& sources, const Control& control) {
    Results results;
    addBreakdown(results, investigation, sources, control);
    return results;
}

Results resultsOf(const Investigation& investigation, const SourceList& sources, const BackendPtr& backend,
                  const Control& control, Results known) {
    Results results = std::move(known);
    const Requests& requests = investigation.requests;
    // The quick ones come first, so that an option that does not suit them is refused before the long work.
    addRuns(results, requests.log, sources);
    addBreakdown(results, investigation, sources, control.part(0, 0.1));
    addRanking(results, investigation, sources, backend, control.part(0.1, 0.4));
    if (!results.comparison && !results.inspection)
        addComparison(results, requests.compare, sources, *backend, control.part(0.4, 0.8));
    addAnatomy(results, sources, control.quiet());
    addAccuracy(results, requests, sources, *backend, control.part(0.8, 1));
    addWatches(results, sources, *backend, control.quiet());
    results.warnings = warningsOf(results, sources, *backend);
    return results;
}

} // namespace ts
