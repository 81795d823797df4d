#include "app/cli/Commands.h"
#include "app/cli/Terminal.h"
#include "core/base/Text.h"
#include "core/investigation/TensorWork.h"
#include "core/rotate/RotationOutput.h"
#include "core/tables/TextTable.h"

#include <algorithm>

namespace ts::cli {
namespace {

int rankAll(const Dump& dump, const RotationOptions& options, const Backend& backend, const Exports& exports,
            bool json) {
    const auto tensors = std::make_shared<std::vector<RankedTensor>>(tensorsOf(dump));
    studyAll(*tensors, options, backend, ProgressLine("Rotating").control());

    const std::vector<Problem> failures = rankingWarnings(*tensors, dump.path);
    std::vector<Problem> warnings = joined(joined(dump.warnings, backend.warnings()), failures);
    Table table = rankingTable(tensors);
    table.rows = rankedRows(*tensors);
    if (table.rows.empty() && failures.empty())
        warnings.push_back({.file = dump.path, .cause = "it has no floating-point tensor of two or more dimensions"});
    for (const std::size_t row : table.rows)
        printWarnings((*tensors)[row].study->warnings);
    printWarnings(warnings);
    exports.write({table});
    print(json ? rankingJson(*tensors, warnings) : alignedText(table, wantsColour()));
    return 0;
}

} // namespace

int runRotate(const Invocation& invocation) {
    const CommonArguments& common = invocation.common;
    const Arguments& arguments = invocation.arguments;
    const RotateRequest& request = invocation.investigation.requests.rotate;
    const BackendPtr backend = chooseBackend(common);
    OutputGuard guard = invocation.outputGuard();
    const Exports exports(common, guard);
    const std::optional<Destination> picture = guard.claimIfGiven(common.png);
    const std::optional<Destination> out = guard.claimIfGiven(arguments.out);
    const DumpPtr dump = invocation.openOnlyDump();
    guard.addInputs(dump->files);
    if (request.all)
        return rankAll(*dump, request.forRanking(), *backend, exports, common.json);

    RankedTensor ranked = namedTensor(*dump, request.tensor);
    std::optional<OutputFile> file;
    if (out)
        file.emplace(*out);
    std::optional<RotatedValues> values;
    try {
        ranked.study = std::make_shared<const RotationStudy>(
            studyRotation(ranked.name, ranked.tensor, request.rotation, *backend, ProgressLine("Rotating").control()));
    } catch (const Error& error) {
        throw Error(problemOf(error, dump->path, "tensor '" + ranked.name + "'"));
    }
    if (request.values || file)
        values = collectRotated(*ranked.study, request.values.value_or(0), file ? &*file : nullptr, backend,
                                ProgressLine("Collecting").control());
    if (!request.values)
        values.reset();

    const std::vector<Problem> warnings = joined(joined(dump->warnings, ranked.study->warnings), backend->warnings());
    printWarnings(warnings);
    exports.write({rankingTable(std::make_shared<const std::vector<RankedTensor>>(1, ranked))});
    if (picture)
        invocation.graphics->drawRotation(ranked.study, backend, *picture);
    print(common.json ? rotationJson(*ranked.study, values, warnings) : rotationText(*ranked.study, values));
    return 0;
}

} // namespace ts::cli
