#pragma once

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

namespace ts::bench {

template <class Work> double milliseconds(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

/// Calls `measure(0)`, `measure(1)`, …, each of which returns milliseconds, and prints the median and the worst.
template <class Measure> void report(const std::string& what, const std::string& target, int runs, Measure measure) {
    std::vector<double> times(runs);
    for (int run = 0; run < runs; ++run)
        times[run] = measure(run);
    std::ranges::sort(times);
    std::printf("%-52s median %8.1f ms   worst %8.1f ms   %s\n", what.c_str(), times[runs / 2], times.back(),
                target.c_str());
    std::fflush(stdout);
}

inline void reportPeakMemory(const std::string& target) {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    std::printf("%-52s %15ld MiB %21s %s\n", "peak memory", usage.ru_maxrss / 1024, "", target.c_str());
}

} // namespace ts::bench
