#include "app/cli/Commands.h"

#include "app/cli/Terminal.h"
#include "core/base/Text.h"
#include "core/cpu/CpuBackend.h"
#include "core/cpu/Parallel.h"
#include "core/example/Example.h"
#include "core/inspect/Inspection.h"
#include "core/report/JsonWriter.h"

namespace ts::cli {
namespace {

constexpr std::string_view noCuda = "this build has no CUDA backend";

} // namespace

int runInspect(const InspectArguments& arguments, const CommonArguments& common) {
    const BackendPtr backend = chooseBackend(common);
    const DumpPtr dump = openInput(arguments.path, common);
    const Exports exports(common, dump->files);
    Inspection inspection = planInspection(dump, {arguments.tensor, arguments.values});
    measureAll(inspection, *backend, ProgressLine("Reading").control());
    inspection.warnings = joined(inspection.warnings, backend->warnings());
    printWarnings(inspection.warnings);
    exports.write({tensorTable(inspection.rows)});
    print(common.json ? inspectionJson(inspection) : inspectionText(inspection, wantsColour()));
    return 0;
}

int runDevices(const CommonArguments& common) {
    setThreadCount(common.threads);
    if (!common.json) {
        print("CPU   " + bestKernels().name() + ", " + counted(threadCount(), "thread") +
              "\nCUDA  not usable: " + std::string(noCuda) + "\n");
        return 0;
    }
    JsonWriter json;
    json.object([&] {
        json.key("cpu").object([&] {
            json.field("target", bestKernels().name());
            json.field("threads", Index{threadCount()});
        });
        json.key("cuda").object([&] {
            json.key("built").boolean(false);
            json.key("usable").boolean(false);
            json.field("reason", noCuda);
            json.key("gpus").array(Shape{});
        });
        json.warnings({});
    });
    print(json.finish());
    return 0;
}

int runExample(const std::string& folder, const CommonArguments& common) {
    const ExamplePaths paths = writeExample(folder);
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
