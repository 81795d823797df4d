#include "app/cli/Commands.h"
#include "app/cli/Terminal.h"

namespace ts::cli {
namespace {

using traces::TableKind;

/// Only the tables that some output shows are worked out.
std::vector<TableKind> neededTables(const TraceArguments& arguments, const CommonArguments& common) {
    if (arguments.table)
        return {*arguments.table};
    if (common.json || !common.xlsx.empty())
        return {traces::allTables.begin(), traces::allTables.end()};
    return {TableKind::Ops, TableKind::Kernels};
}

} // namespace

int runTrace(const TraceArguments& arguments, const CommonArguments& common, Graphics* graphics) {
    chooseBackend(common);
    const Exports early(common, arguments.paths); // refuses a bad path before the work
    traces::Breakdown breakdown{.only = arguments.table, .limits = arguments.limits};
    std::vector<std::string> inputs;
    for (const std::string& path : arguments.paths) {
        const traces::ProfilePtr profile = traces::readProfile(path, arguments.rank, ProgressLine("Reading").control());
        const traces::Trace noSlices;
        const traces::Scope scope =
            arguments.step ? traces::scopeOfStep(profile->trace ? *profile->trace : noSlices, *arguments.step, path)
                           : traces::Scope();
        breakdown.studies.push_back(traces::study(profile, scope, arguments.phase, neededTables(arguments, common)));
        inputs.insert(inputs.end(), profile->files.begin(), profile->files.end());
    }
    printWarnings(breakdown.warnings());
    if (const Exports exports(common, inputs); exports.wanted())
        exports.write(breakdown.sheets());
    if (!common.png.empty())
        graphics->drawTrace(breakdown, common.png, inputs);
    if (common.json)
        breakdown.writeJson(print);
    else
        print(breakdown.text());
    return 0;
}

} // namespace ts::cli
