#include "app/cli/Commands.h"
#include "app/cli/Terminal.h"

namespace ts::cli {
namespace {

using traces::TableKind;

/// Only the tables that some output shows are worked out.
std::vector<TableKind> neededTables(const traces::TraceRequest& request, const CommonArguments& common) {
    if (request.table)
        return {*request.table};
    if (common.json || !common.xlsx.empty())
        return {traces::allTables.begin(), traces::allTables.end()};
    return {TableKind::Ops, TableKind::Kernels};
}

} // namespace

int runTrace(const Invocation& invocation) {
    const CommonArguments& common = invocation.common;
    const traces::TraceRequest& request = invocation.investigation.requests.trace;
    chooseBackend(common);
    OutputGuard guard = invocation.outputGuard();
    const Exports exports(common, guard);
    const std::optional<Destination> picture = guard.claimIfGiven(common.png);
    traces::Breakdown breakdown{.only = request.table, .limits = request.limits()};
    for (const Source& source : invocation.investigation.sources) {
        const traces::ProfilePtr profile = openTrace(source, request.rank, ProgressLine("Reading").control()).profile;
        guard.addInputs(profile->files);
        const traces::Trace noSlices;
        const traces::Scope scope =
            request.step ? traces::scopeOfStep(profile->trace ? *profile->trace : noSlices, *request.step, source.path)
                         : traces::Scope();
        breakdown.studies.push_back(traces::study(profile, scope, request.phase, neededTables(request, common)));
    }
    printWarnings(breakdown.warnings());
    if (exports.wanted())
        exports.write(breakdown.sheets());
    if (picture)
        invocation.graphics->drawTrace(breakdown, *picture);
    if (common.json)
        breakdown.writeJson(print);
    else
        print(breakdown.text());
    return 0;
}

} // namespace ts::cli
