// One pass over a box for the window's pictures: pooling, histograms, the 2-D density, the brush and the worst cells.
#include "gpu/kernels/Scan.h"

#include "gpu/kernels/Loads.cuh"
#include "gpu/kernels/StatsGatherer.cuh"

namespace ts::gpu {
namespace {

/// The window's 81 × 81 density fits; a figure's 200 × 200 is counted in global memory.
constexpr int mostSharedSlots = 8192;

struct Largest {
    double value = 0;
    __device__ void merge(const Largest& other) { value = fmax(value, other.value); }
};

__device__ Counter orderedBits(double value) {
    const auto bits = bitsAs<Counter>(value);
    return bits >> 63U != 0 ? ~bits : bits | Counter{1} << 63U;
}

__device__ void pool(Counter* extremes, double value) {
    if (std::isnan(value))
        return raiseTo(extremes + 1, nanKey);
    raiseTo(extremes, ~orderedBits(value));
    raiseTo(extremes + 1, orderedBits(value));
}

__device__ void countSlots(const ScanPiece& piece, const std::array<double, 3>& values, unsigned* shared) {
    const auto count = [&](int slot) {
        if (shared)
            atomicAdd(&shared[slot], 1U);
        else
            atomicAdd(&piece.bins[slot], Counter{1});
    };
    if (const Bins& bins = piece.valueBins; bins.count > 0)
        count(bins.slotOfValue(values[Baseline]) +
              (piece.isPair ? bins.slotOfValue(values[Target]) * (bins.count + 1) : 0));
    if (piece.differenceBins.count > 0)
        count(piece.valueSlots() + piece.differenceBins.slotOfValue(values[Difference]));
}

struct Place {
    Index offset = 0;
    unsigned bucket = 0;
};

__device__ Place placeOf(const ScanPiece& piece, unsigned cell) {
    Place place;
    for (int i = 0; i < piece.rank; ++i) {
        const ScanAxis& axis = piece.axes[i];
        const unsigned index = cell % axis.extent;
        cell /= axis.extent;
        place.offset += index * axis.stride;
        if (axis.gridStride > 0)
            place.bucket += (index + axis.phase) / axis.perBucket * axis.gridStride;
    }
    return place;
}

template <int channels>
__global__ void __launch_bounds__(blockThreads, 1) scanKernel(const __grid_constant__ ScanPiece piece) {
    const int sharedSlots = piece.slots() <= mostSharedSlots ? piece.slots() : 0;
    auto* shared = sharedSlots > 0 ? static_cast<unsigned*>(dynamicSharedMemory()) : nullptr;
    for (int slot = static_cast<int>(threadIdx.x); slot < sharedSlots; slot += blockThreads)
        shared[slot] = 0;
    __syncthreads();

    std::array<StatsGatherer, channels> gatherers;
    Counter brushed = 0;
    for (Index segment = threadInGrid() / warpThreads; segment * segmentCells < piece.count;
         segment += threadsInGrid() / warpThreads) {
        Largest worst;
        const auto first = static_cast<unsigned>(segment * segmentCells);
        for (unsigned cell = first + threadIdx.x % warpThreads; cell < std::min(first + segmentCells, piece.count);
             cell += warpThreads) {
            const Place place = placeOf(piece, cell);
            const double x = loadValue(piece.x, place.offset);
            const double y = channels > 1 ? loadValue(piece.y, place.offset) : x;
            const std::array values{x, y, channels > 1 ? piece.difference(x, y) : x};
            if (piece.untame && fmax(fabs(x), fabs(y)) > 0x1p52)
                *piece.untame = 1;
            const bool isSample = piece.samples[0] && (cell + piece.samplePhase) % piece.sampleStride == 0;
#pragma unroll
            for (int channel = 0; channel < channels; ++channel) {
                if (piece.stats[0])
                    gatherers[channel].add(values[channel]);
                if (isSample)
                    piece.samples[channel][(cell + piece.samplePhase) / piece.sampleStride] = values[channel];
                if (piece.extremes[0])
                    pool(piece.extremes[channel] + 2 * Index{place.bucket}, values[channel]);
            }
            if (piece.brushed && piece.brush.matches(x, y, values[Difference])) {
                ++brushed;
                if (piece.lit)
                    piece.lit[place.bucket] = 1;
            }
            countSlots(piece, values, shared);
            worst.merge({std::isnan(values[Difference]) ? infinity : fabs(values[Difference])});
        }
        if (piece.segmentWorst) {
            mergeWarp(worst);
            if (threadIdx.x % warpThreads == 0)
                piece.segmentWorst[segment] = worst.value;
        }
    }

    if (brushed > 0)
        atomicAdd(piece.brushed, brushed);
#pragma unroll
    for (int channel = 0; channel < channels; ++channel)
        if (piece.stats[0])
            mergeBlock(gatherers[channel].partial(), piece.stats[channel]);
    __syncthreads();
    for (int slot = static_cast<int>(threadIdx.x); slot < sharedSlots; slot += blockThreads)
        if (shared[slot] > 0)
            atomicAdd(&piece.bins[slot], Counter{shared[slot]});
}

} // namespace

void launchScan(const Queue& queue, const ScanPiece& piece) {
    launch(piece.isPair ? scanKernel<3> : scanKernel<1>, queue,
           blocksFor(queue, divideUp(piece.count, segmentCells) * warpThreads),
           piece.slots() <= mostSharedSlots ? piece.slots() * sizeof(unsigned) : 0, piece);
}

} // namespace ts::gpu
