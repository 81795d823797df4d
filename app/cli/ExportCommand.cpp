#include "app/cli/Commands.h"
#include "app/cli/Terminal.h"
#include "core/exchange/TensorFiles.h"
#include "core/investigation/TensorWork.h"
#include "core/json/JsonWriter.h"
#include "core/rotate/RotatedValues.h"
#include "core/text/Unicode.h"

namespace ts::cli {

int runExport(const Invocation& invocation) {
    const CommonArguments& common = invocation.common;
    const Arguments& arguments = invocation.arguments;
    const Requests& requests = invocation.investigation.requests;
    const BackendPtr backend = chooseBackend(common);
    OutputGuard guard = invocation.outputGuard();
    const Destination out = guard.claim(arguments.out);
    const std::vector<OpenSource> dumps = openDumps(invocation.investigation.sources);
    CompareRequest pairing = requests.compare;
    pairing.dequantising = invocation.dequantisingFor(dumps);
    const DumpPtr dump = asChosen(dumps.front().dump, pairing.dequantising);
    for (const OpenSource& source : dumps)
        guard.addInputs(source.files());
    std::vector<Problem> warnings = dump->warnings;
    RankedTensor chosen;
    if (dumps.size() == 1) {
        chosen = namedTensor(*dump, arguments.tensor);
    } else {
        const Comparison comparison = planComparison(dumps.front(), dumps.back(), pairing);
        chosen = namedDifference(comparison, arguments.tensor);
        warnings = joined(warnings, comparison.target->warnings);
    }
    if (arguments.slice)
        chosen.tensor = sliced(chosen.tensor, *arguments.slice);
    if (arguments.rotates) {
        const RotationStudy study = studyRotation(chosen.name, chosen.tensor, requests.rotate.rotation, *backend,
                                                  ProgressLine("Rotating").control());
        chosen.tensor = rotatedTensor(study, backend);
        warnings = joined(warnings, study.warnings);
    }
    try {
        writeTensorFile(out, {chosen.name, chosen.tensor}, ProgressLine("Writing").control());
    } catch (const Error& error) {
        throw Error(problemOf(error, arguments.out, "tensor '" + chosen.name + "'"));
    }
    printWarnings(warnings);
    JsonWriter json;
    json.object([&] {
        json.field("name", chosen.name);
        json.key("shape").array(chosen.tensor->shape());
        json.field("file", arguments.out);
        json.warnings(warnings);
    });
    print(common.json
              ? json.finish()
              : printable(chosen.name + " " + toText(chosen.tensor->shape()) + " is in " + arguments.out) + "\n");
    return 0;
}

} // namespace ts::cli
