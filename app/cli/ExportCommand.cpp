#include "app/cli/Commands.h"
#include "app/cli/Terminal.h"
#include "core/exchange/TensorFiles.h"
#include "core/json/JsonWriter.h"
#include "core/rotate/RotatedValues.h"
#include "core/tensor/Views.h"
#include "core/text/Unicode.h"

namespace ts::cli {
namespace {

/// The difference of each pair that has one, under its label.
std::vector<RankedTensor> differencesIn(const Comparison& comparison) {
    std::vector<RankedTensor> tensors;
    for (const PairRow& row : comparison.rows)
        if (row.isComparable() && !isComplex(row.baseline->type()) && !isComplex(row.target->type()))
            tensors.push_back({row.label(), differenceOf(row.baseline, row.target)});
    return tensors;
}

} // namespace

int runExport(const ExportArguments& arguments, const CommonArguments& common) {
    const BackendPtr backend = chooseBackend(common);
    const DumpPtr dump = openInput(arguments.paths.front(), common);
    std::vector<std::string> inputs = dump->files;
    std::vector<Problem> warnings = dump->warnings;
    std::vector<RankedTensor> tensors;
    if (arguments.paths.size() == 1) {
        tensors = tensorsOf(*dump);
    } else {
        const PairingOptions pairing{.map = arguments.map.empty() ? NameMap() : NameMap::fromFile(arguments.map)};
        const Comparison comparison = planComparison(dump, openInput(arguments.paths.back(), common), {pairing});
        tensors = differencesIn(comparison);
        inputs = comparison.inputs();
        warnings = joined(warnings, comparison.target->warnings);
    }
    RankedTensor chosen = chosenTensor(tensors, arguments.tensor, dump->path);
    if (arguments.slice)
        chosen.tensor = sliced(chosen.tensor, *arguments.slice);
    if (arguments.rotates) {
        const RotationStudy study =
            studyRotation(chosen.name, chosen.tensor, arguments.rotation, *backend, ProgressLine("Rotating").control());
        chosen.tensor = rotatedTensor(study, backend);
        warnings = joined(warnings, study.warnings);
    }
    writeTensorFile(arguments.out, {chosen.name, chosen.tensor}, inputs, ProgressLine("Writing").control());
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
