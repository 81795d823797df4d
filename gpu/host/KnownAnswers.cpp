#include "gpu/host/Passes.h"

#include "core/base/SplitMix.h"
#include "core/tensor/StoredTensor.h"

namespace ts::gpu {

void checkKnownAnswers(const Backend& backend) {
    // Small whole numbers, whose sums are exact in any order.
    const Shape shape{2, 6144};
    std::vector<float> wide(countOf(shape));
    std::vector<std::uint16_t> narrow(wide.size());
    for (std::size_t i = 0; i < wide.size(); ++i) {
        wide[i] = static_cast<float>(splitMix(1, i) % 64) - 32;
        narrow[i] = floatToHalf(i == 777 ? std::nanf("") : wide[i] + static_cast<float>(splitMix(2, i) % 5));
    }
    const TensorPtr x = tensorInMemory(DType::F32, shape, wide);
    const TensorPtr y = tensorInMemory(DType::F16, shape, narrow);
    const ScanRequest request{.baseline = x,
                              .target = y,
                              .box = Box::whole(shape),
                              .pooling = Pooling{0, 1, 1, 7},
                              .valueBins = Bins{{-32, 32}, 8}};

    const auto answersOf = [&](const Backend& tested) {
        const DiffSums diff = tested.diff(*x, *y, {.atol = 2.5}, {});
        const ScanResult scan = tested.scan(request, {});
        std::vector<std::vector<double>> maxima;
        for (const auto& [family, block] : {std::pair(1, 2048), std::pair(12, 6144)}) {
            const Rotation rotation({.dim = shape[1], .block = block, .padded = block, .family = family, .seed = 1});
            maxima.push_back(tested.rotationSums(*y, rotation, {}, {}).sides[1].channelMax);
        }
        return std::tuple(diff.sumDD, diff.maxPosition, diff.beyondTolerance, diff.firstNonFiniteMismatches,
                          tested.stats(*y, {}).magnitudeSum,
                          tested.forecast(*x, {FormatRange(*infoOf(DType::F16).format), 4096}, {}), scan.density,
                          scan.grid.extremes[Baseline], maxima);
    };
    if (answersOf(backend) != answersOf(*plainBackend()))
        throw CudaError("the GPU gave a wrong answer in its known-answer check");
}

} // namespace ts::gpu
