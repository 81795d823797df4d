#include "gpu/CostModel.h"

#include "core/base/SplitMix.h"
#include "core/tensor/StoredTensor.h"

#include <bit>
#include <chrono>

namespace ts::gpu {
namespace {

constexpr Index sampleWidth = 1024;
constexpr std::array allKinds{PassKind::Diff, PassKind::Scan, PassKind::Rotation};

/// An f32 matrix, and its values cut to bf16.
std::array<TensorPtr, 2> samplePair(Index count) {
    std::vector<float> wide(count);
    std::vector<std::uint16_t> narrow(count);
    for (Index i = 0; i < count; ++i) {
        wide[i] = static_cast<float>(splitMix(0, i) >> 40U) * 0x1p-23F - 1;
        narrow[i] = static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(wide[i]) >> 16U);
    }
    const Shape shape{count / sampleWidth, sampleWidth};
    return {tensorInMemory(DType::F32, shape, wide), tensorInMemory(DType::BF16, shape, narrow)};
}

/// The lesser of two tries, as the first also allocates.
double secondsFor(const std::function<void()>& work) {
    double least = infinity;
    for (int attempt = 0; attempt < 2; ++attempt) {
        const auto start = std::chrono::steady_clock::now();
        work();
        least = std::min(least, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return std::max(least, 1e-7);
}

double secondsOfPass(const Backend& backend, PassKind kind, const std::array<TensorPtr, 2>& pair) {
    return secondsFor([&] {
        if (kind == PassKind::Diff)
            backend.diff(*pair[0], *pair[1],
                         {.ulpFormat = infoOf(DType::BF16).format, .rowLength = sampleWidth, .suspectLimit = 0.03}, {});
        else if (kind == PassKind::Scan)
            backend.scan({.baseline = pair[0],
                          .target = pair[1],
                          .box = Box::whole(pair[0]->shape()),
                          .pooling = Pooling{0, 1, divideUp(pair[0]->shape()[0], 256), 4}},
                         {});
        else
            backend.rotationSums(*pair[0], Rotation({sampleWidth, sampleWidth, sampleWidth}),
                                 {Quantiser{{3, 3, 7}, {}, sampleWidth}}, {});
    });
}

} // namespace

bool Rates::areUsable() const {
    const auto isUsable = [](double figure) { return figure > 0 && figure < infinity; };
    return std::ranges::all_of(std::array{wakeSeconds, callSeconds, uploadBytesPerSecond}, isUsable) &&
           std::ranges::all_of(onCpu, isUsable) && std::ranges::all_of(onGpu, isUsable);
}

double Rates::gainOfPass(PassKind kind, Index elements) const {
    const auto at = static_cast<std::size_t>(kind);
    return static_cast<double>(elements) * (1 / onCpu[at] - 1 / onGpu[at]) - callSeconds;
}

bool Rates::paysToKeep(const Tensor& tensor, const Demand& demand, bool isAwake) const {
    const double gain = gainOfPass(demand.kind, tensor.count());
    if (demand.passes == Demand::whileShown)
        return gain > 0;
    const auto count = static_cast<double>(tensor.count());
    const double upload = count * static_cast<double>(sizeOf(tensor.type())) / uploadBytesPerSecond;
    const double waking =
        isAwake ? 0 : wakeSeconds * count / std::max({static_cast<double>(demand.elementsInAll), count, 1.0});
    return demand.passes * gain > upload + waking;
}

Rates measureRates(const Backend& cpu, const Backend& gpu, Index mostElements) {
    constexpr double longEnough = 0.05;
    Rates rates{cpu.name(), gpu.name()};
    double slowest = 0;
    for (Index count = sampleWidth; count <= mostElements && slowest < longEnough; count *= count < 1 << 16 ? 16 : 4) {
        const std::array pair = samplePair(count);
        const auto elements = static_cast<double>(count);
        rates.uploadBytesPerSecond = elements * sizeof(float) / secondsFor([&] { gpu.keep(pair[0], {}, {}); });
        const std::array leases{gpu.keep(pair[0], {}, {}), gpu.keep(pair[1], {}, {})};
        for (const PassKind kind : allKinds) {
            const double seconds = secondsOfPass(gpu, kind, pair);
            if (count == sampleWidth)
                rates.callSeconds = std::max(rates.callSeconds, seconds);
            slowest = std::max(slowest, seconds);
            // The cost of the call is counted apart, as far as noise lets it be told from the rest.
            rates.onGpu[static_cast<std::size_t>(kind)] = elements / std::max(seconds - rates.callSeconds, seconds / 4);
            rates.onCpu[static_cast<std::size_t>(kind)] = elements / secondsOfPass(cpu, kind, pair);
        }
    }
    return rates;
}

} // namespace ts::gpu
