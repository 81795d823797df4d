#include "app/cli/Commands.h"

#include "app/cli/Terminal.h"
#include "core/base/Text.h"
#include "core/example/Example.h"
#include "core/inspect/Inspection.h"
#include "core/json/JsonWriter.h"
#include "core/text/Unicode.h"

#include <algorithm>

namespace ts::cli {

OutputGuard Invocation::outputGuard() const {
    Words typed = arguments.paths;
    for (const Source& source : investigation.sources)
        typed.push_back(source.path);
    OutputGuard guard(std::move(typed));
    guard.addInputs([request = investigation.requests.compare] { return request.files(); });
    return guard;
}

Dequantising Invocation::dequantisingFor(const std::vector<OpenSource>& sources) const {
    const Dequantising choice = investigation.requests.compare.dequantising;
    if (choice != Dequantising::Auto)
        return choice;
    Index weights = 0;
    for (const OpenSource& source : sources)
        weights += source.dump ? std::ssize(source.dump->weights) : 0;
    if (weights > 0)
        printNote(counted(weights, "quantised weight") + (weights == 1 ? " is" : " are") +
                  " taken as stored, in codes and scales; --dequantise gives the values");
    return Dequantising::Never;
}

void Invocation::chooseStep(std::vector<OpenSource>& sources, Index offset) const {
    if (!arguments.step)
        return;
    for (OpenSource& source : sources) {
        const std::vector<Index> steps = source.dump ? source.dump->steps() : std::vector<Index>();
        if (steps.empty())
            continue;
        const Index step = *arguments.step + (&source == &sources.back() ? 0 : offset);
        if (!std::ranges::binary_search(steps, step))
            throw Error({.file = source.path,
                         .place = "--step",
                         .cause = "it has no step " + std::to_string(step),
                         .remedy = "its steps run from " + std::to_string(steps.front()) + " to " +
                                   std::to_string(steps.back())});
        source.step = step;
    }
    if (std::ranges::none_of(sources, [](const OpenSource& source) { return source.step.has_value(); }))
        throw Error({.file = sources.front().path, .place = "--step", .cause = "it is no dump with steps"});
}

DumpPtr Invocation::openOnlyDump() const {
    std::vector<OpenSource> dumps = openDumps(investigation.sources);
    chooseStep(dumps);
    return asChosen(dumps.front().dump, dequantisingFor(dumps));
}

int runInspect(const Invocation& invocation) {
    const CommonArguments& common = invocation.common;
    const Arguments& arguments = invocation.arguments;
    const BackendPtr backend = chooseBackend(common);
    OutputGuard guard = invocation.outputGuard();
    const Exports exports(common, guard);
    const DumpPtr dump = invocation.openOnlyDump();
    guard.addInputs(dump->files);
    Inspection inspection = planInspection(dump, {arguments.tensor, arguments.values, arguments.step});
    measureAll(inspection, *backend, ProgressLine("Reading").control());
    inspection.warnings = joined(inspection.warnings, backend->warnings());
    printWarnings(inspection.warnings);
    exports.write({tensorTable(inspection.rows)});
    print(common.json ? inspectionJson(inspection) : inspectionText(inspection, wantsColour()));
    return 0;
}

int runExample(const Invocation& invocation) {
    const CommonArguments& common = invocation.common;
    const ExamplePaths paths = writeExample(*invocation.arguments.first);
    JsonWriter json;
    json.object([&] {
        json.field("baseline", paths.baseline);
        json.field("target", paths.target);
        json.warnings({});
    });
    print(common.json ? json.finish() : printable(paths.baseline) + "\n" + printable(paths.target) + "\n");
    return 0;
}

} // namespace ts::cli
