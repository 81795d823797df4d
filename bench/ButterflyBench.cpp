// The bare Walsh-Hadamard transform of one f32 vector on one core, for each vector target beside the plain loops.
#include "bench/Benchmarks.h"
#include "core/compute/Chunks.h"
#include "core/cpu/CpuBackend.h"

namespace ts::bench::butterfly {

void measure(test::Window&) {
    const Kernels plain;
    std::vector<const Kernels*> targets = allVectorKernels();
    targets.push_back(&plain);
    for (const std::size_t length : {std::size_t{4096}, std::size_t{1} << 20U}) {
        ChunkBuffer buffer; // zeros take as long as any other values, and cannot overflow
        auto* data = reinterpret_cast<float*>(buffer.reserve(DType::F32, static_cast<Index>(length)));
        constexpr std::size_t elements = 1 << 24;
        for (const Kernels* kernels : targets) {
            std::array<double, 7> times{};
            for (double& time : times)
                time = milliseconds([&] {
                    for (std::size_t done = 0; done < elements; done += length)
                        kernels->butterfly(data, length, length);
                });
            std::ranges::sort(times);
            std::printf("length %7zu  %-12s median %6.3f ns an element\n", length, kernels->name().c_str(),
                        times[3] * 1e6 / elements);
        }
    }
}

} // namespace ts::bench::butterfly
