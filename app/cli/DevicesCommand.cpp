#include "app/cli/Commands.h"
#include "app/cli/RateFile.h"
#include "app/cli/Terminal.h"
#include "core/base/Text.h"
#include "core/cpu/CpuBackend.h"
#include "core/cpu/Parallel.h"
#include "core/json/JsonWriter.h"
#include "core/text/Unicode.h"

namespace ts::cli {
namespace {

std::vector<gpu::GpuInfo> gpusIfAny() try {
    return gpu::listGpus();
} catch (const gpu::CudaError&) { // the backend's reason says it
    return {};
}

} // namespace

int runDevices(const Invocation& invocation) {
    setThreadCount(invocation.common.threads);
    const gpu::AutoBackend backend({cpuBackend(), runOnAllCores}, rateFile(threadCount()));
    const std::optional<gpu::Rates> rates = backend.rates();
    const std::optional<std::string> reason = rates ? std::nullopt : std::optional(backend.reason());
    const std::vector<gpu::GpuInfo> gpus = gpusIfAny();
    if (!invocation.common.json) {
        std::string text =
            "CPU   " + bestKernels().name() + ", " + counted(threadCount(), "thread") + "\nCUDA  " +
            (reason ? "not usable: " + *reason
                    : "usable: the first GPU is used where it is faster, and always with --device cuda") +
            "\n";
        for (const gpu::GpuInfo& gpu : gpus)
            text += "      " + printable(gpu.name) + ", " + byteSize(gpu.memory) + ", compute capability " +
                    gpu.capability + "\n";
        if (rates)
            text += "\n" + ratesText(*rates) + "  To measure again, delete " + printable(rateFilePath(threadCount())) +
                    "\n";
        print(text);
        return 0;
    }
    JsonWriter json;
    json.object([&] {
        json.key("cpu").object([&] {
            json.field("target", bestKernels().name());
            json.field("threads", Index{threadCount()});
        });
        json.key("cuda").object([&] {
            json.key("built").boolean(gpu::isCudaBuilt());
            json.key("usable").boolean(!reason);
            json.field("reason", reason);
            json.key("gpus").array(gpus, [&](const gpu::GpuInfo& gpu) {
                json.object([&] {
                    json.field("name", gpu.name);
                    json.field("memory", static_cast<Index>(gpu.memory));
                    json.field("capability", gpu.capability);
                });
            });
            json.key("rates").write(rates ? ratesJson(*rates) : Json());
        });
        json.warnings({});
    });
    print(json.finish());
    return 0;
}

} // namespace ts::cli
