#include "gpu/check/Timings.h"

#include "core/tensor/StoredTensor.h"
#include "gpu/host/Pipeline.h"
#include "gpu/kernels/Diff.h"
#include "gpu/kernels/Hadamard.h"
#include "gpu/kernels/Statistics.h"
#include "tests/support/Tensors.h"

#include <algorithm>
#include <chrono>
#include <cstdio>

namespace ts::gpu {
namespace {

/// The least seconds that a call takes, of three tries of `runs` calls queued back to back.
template <class Work> double secondsOf(int runs, cudaStream_t stream, Work work) {
    double least = infinity;
    for (int attempt = 0; attempt < 3; ++attempt) {
        const auto start = std::chrono::steady_clock::now();
        for (int run = 0; run < runs; ++run)
            work();
        waitFor(stream);
        least = std::min(least, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / runs);
    }
    return least;
}

/// A short run of Gaussian values, repeated.
TensorPtr repeated(Index count, DType type) {
    constexpr Index period = 1 << 15;
    return storedTensor(bytesInMemory(test::bytesOf(*test::tensorOf({period}, test::gaussian(period, 1), type))),
                        {type, {count / period, period}, {0, 1}});
}

} // namespace

void printTimings(Index count, int runs) {
    Device device({});
    Pipeline pipeline(device);
    const Queue& queue = pipeline.queue();
    std::array<Buffer, 2> inputs;
    std::array<Buffer, 2> work;
    const std::array tensors{repeated(count, DType::F32), repeated(count, DType::BF16)};
    std::array<DeviceValues, 2> values;
    for (std::size_t side = 0; side < tensors.size(); ++side) {
        const std::size_t size = sizeOf(tensors[side]->type());
        values[side] = {inputs[side].reserve(count * size), tensors[side]->type(), count};
        work[side].reserve(count * sizeof(float));
        pipeline.runOver(count, 1, {}, [&](Slot& slot, Index first, Index length) {
            pipeline.upload(slot, 0, *tensors[side], first, length, inputs[side].data() + first * size);
        });
    }

    const double copy = secondsOf(runs, queue.stream, [&] {
        check(cudaMemcpyAsync(work[0].data(), values[0].data, count * sizeof(float), cudaMemcpyDeviceToDevice,
                              queue.stream),
              "copy");
    });
    const auto report = [&](const std::string& what, double seconds, Index bytes) {
        const double rate = static_cast<double>(bytes) / seconds;
        std::printf("%-36s %9.3f ms %8.0f GB/s %5.0f%% of the copy's bandwidth\n", what.c_str(), seconds * 1e3,
                    rate / 1e9, 100 * rate * copy / (8.0 * static_cast<double>(count)));
    };
    report("copy on the device, f32", copy, 8 * count);

    const DeviceArray<DiffPartial> partials(std::vector<DiffPartial>(queue.blocks), queue.stream);
    const DeviceArray<MaskSums> masks(std::vector<MaskSums>(queue.blocks), queue.stream);
    const DeviceArray<DiffTotals> totals(1, queue.stream);
    const DeviceArray<Counter> histogram(histogramBins, queue.stream);
    const DiffSettings settings{1.6e-2, 1e-5, infoOf(DType::BF16).format};
    report("diff, f32 and bf16 (aim: 80%)",
           secondsOf(runs, queue.stream,
                     [&] {
                         launchDiff(queue, values[0], values[1], {}, settings,
                                    {partials.data(), masks.data(), totals.data(), histogram.data()});
                     }),
           6 * count);
    const DeviceArray<StatsPartial> stats(std::vector<StatsPartial>(queue.blocks), queue.stream);
    report("statistics, f32", secondsOf(runs, queue.stream, [&] { launchStats(queue, values[0], stats.data()); }),
           4 * count);

    for (const auto& [family, run] :
         {std::pair(1, 128), {1, 4096}, {1, 8192}, {1, 32768}, {12, 64}, {28, 512}, {40, 128}}) {
        const Index length = Index{family} * run;
        const RotationPlan plan{length, length, length, family};
        const DeviceArray<float> mixer(Rotation(plan).mixer, queue.stream);
        const DeviceValues rows{values[0].data, DType::F32, count / length * length};
        report("rotation, f32, " + std::to_string(family) + " x " + std::to_string(run) + " (aim: 83%)",
               secondsOf(runs, queue.stream,
                         [&] {
                             launchRotation(queue, {plan, nullptr, mixer.data()}, rows,
                                            {work[0].data(), work[1].data()});
                         }),
               8 * rows.count);
    }
    const BackendPtr backend = cudaBackend({});
    report("whole diff, from host memory",
           secondsOf(1, queue.stream, [&] { backend->diff(*tensors[0], *tensors[1], settings, {}); }), 6 * count);
}

} // namespace ts::gpu
