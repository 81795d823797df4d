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
    const Exports early(common, pathsOf(invocation.investigation.sources)); // refuses a bad path before the work
    traces::Breakdown breakdown{.only = request.table, .limits = request.limits()};
    std::vector<std::string> inputs;
    for (const Source& source : invocation.investigation.sources) {
        const traces::ProfilePtr profile = openTrace(source, request.rank, ProgressLine("Reading").control()).profile;
        const traces::Trace noSlices;
        const traces::Scope scope =
            request.step ? traces::scopeOfStep(profile->trace ? *profile->trace : noSlices, *request.step, source.path)
                         : traces::Scope();
        breakdown.studies.push_back(traces::study(profile, scope, request.phase, neededTables(request, common)));
        inputs.insert(inputs.end(), profile->files.begin(), profile->files.end());
    }
    printWarnings(breakdown.warnings());
    if (const Exports exports(common, inputs); exports.wanted())
        exports.write(breakdown.sheets());
    if (!common.png.empty())
        invocation.graphics->drawTrace(breakdown, common.png, inputs);
    if (common.json)
        breakdown.writeJson(print);
    else
        print(breakdown.text());
    return 0;
}

} // namespace ts::cli
