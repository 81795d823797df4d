// Checks every kernel against the plain loops on this machine's GPU, and then times the kernels.
#include "gpu/check/Checks.h"
#include "gpu/check/Timings.h"

#include <cstdio>

int main() try {
    using namespace ts::gpu;
    const GpuInfo gpu = listGpus().front();
    std::printf("%s, compute capability %s\n", gpu.name.c_str(), gpu.capability.c_str());
    int failures = 0;
    for (const Check& check : allChecks()) {
        const std::string finding = check.run({.chunkElements = 1 << 20});
        std::printf("%-36s %s\n", check.name, finding.empty() ? "ok" : ("FAILED: " + finding).c_str());
        failures += finding.empty() ? 0 : 1;
    }
    printTimings(ts::Index{1} << 27, 10);
    return failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
