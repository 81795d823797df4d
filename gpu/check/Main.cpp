// Checks every kernel against the plain loops on this machine's GPU, and then times them. Its argument, if it has one,
// is what bench/gpu_peer.py has printed.
#include "gpu/check/Checks.h"
#include "gpu/check/Timings.h"

#include <cstdio>
#include <span>

int main(int count, char** arguments) try {
    using namespace ts::gpu;
    const GpuInfo gpu = listGpus().front();
    std::printf("%s, compute capability %s\n", gpu.name.c_str(), gpu.capability.c_str());
    int failures = 0;
    for (const Check& check : allChecks()) {
        const std::string finding = check.run({.chunkElements = 1 << 20});
        std::printf("%-36s %s\n", check.name, finding.empty() ? "ok" : ("FAILED: " + finding).c_str());
        std::fflush(stdout);
        failures += finding.empty() ? 0 : 1;
    }
    const KernelCount kernels = countKernels();
    std::printf("%zu of %zu kernels were checked\n", kernels.run.size(), kernels.run.size() + kernels.notRun.size());
    for (const std::string& name : kernels.notRun)
        std::printf("NOT CHECKED: %s\n", name.c_str());
    std::fputs(timingsText(ts::Index{1} << 27, 10, count > 1 ? std::span(arguments, count)[1] : "").c_str(), stdout);
    return failures == 0 && kernels.notRun.empty() ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
