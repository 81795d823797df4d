#include "gpu/kernels/Outliers.h"

#include "gpu/kernels/Loads.cuh"

#include <bit>

namespace ts::gpu {
namespace {

__global__ void __launch_bounds__(blockThreads, 2)
    outlierKernel(DeviceValues rows, Index dim, Counter* channelMax, OutlierPartial* partials) {
    // A stride of whole rows keeps each thread on one channel, whose maximum then stays in a register.
    const bool keepsChannel = dim <= threadsInGrid();
    const Index stride = keepsChannel ? threadsInGrid() / dim * dim : threadsInGrid();
    PowerSums<true> sums;
    OutlierPartial partial;
    double largest = 0;
    for (Index index = threadInGrid(); index < rows.count && threadInGrid() < stride; index += stride) {
        double value = loadValue(rows, index);
        if (!std::isfinite(value)) {
            value = 0;
            ++partial.nonFinite;
        }
        partial.untame += isTame(fabs(value)) ? 0 : 1;
        sums.add(value);
        if (keepsChannel)
            largest = fmax(largest, fabs(value));
        else
            raiseTo(&channelMax[index % dim], bitsAs<Counter>(fabs(value)));
    }
    raiseTo(&channelMax[threadInGrid() % dim], bitsAs<Counter>(largest));
    partial.spread = sums.spread();
    mergeBlock(partial, partials);
}

__device__ double magnitudeAt(const DeviceValues& rows, Index index) {
    const double magnitude = fabs(loadValue(rows, index));
    return std::isfinite(magnitude) ? magnitude : 0;
}

/// `width` lanes, a power of two, take each group of `size` channels.
__global__ void __launch_bounds__(blockThreads, 2)
    quantKernel(DeviceValues rows, Index dim, Index size, int width, Quantiser quantiser, double tensorMax,
                OutlierPartial* partials) {
    const Index groupsInRow = divideUp(dim, size);
    const Index groups = rows.count / dim * groupsInRow;
    const int lane = static_cast<int>(threadIdx.x) % warpThreads;
    OutlierPartial partial;
    // The lanes of a warp leave the loop together, as its shuffles need them all.
    for (Index group = threadInGrid() / width; group - lane / width < groups; group += threadsInGrid() / width) {
        const Index rowStart = group / groupsInRow * dim;
        const Index first = rowStart + group % groupsInRow * size;
        const Index end = group < groups ? std::min(first + size, rowStart + dim) : 0;
        double largest = 0;
        for (Index index = first + lane % width; index < end; index += width)
            largest = fmax(largest, magnitudeAt(rows, index));
        for (int distance = 1; distance < width; distance *= 2)
            largest = fmax(largest, __shfl_xor_sync(allLanes, largest, distance));
        const double scale = quantiser.scaleFor(largest, tensorMax);
        for (Index index = first + lane % width; index < end; index += width) {
            const double error = quantiser.errorOf(magnitudeAt(rows, index), scale);
            partial.quantError += error * error;
        }
    }
    mergeBlock(partial, partials);
}

} // namespace

void launchOutliers(const Queue& queue, const DeviceValues& rows, Index dim, Counter* channelMax,
                    OutlierPartial* partials) {
    launch(outlierKernel, queue, blocksFor(queue, rows.count), 0, rows, dim, channelMax, partials);
}

void launchQuantError(const Queue& queue, const DeviceValues& rows, Index dim, const Quantiser& quantiser,
                      double tensorMax, OutlierPartial* partials) {
    const Index size =
        quantiser.group == Quantiser::wholeTensor ? 1024 : quantiser.group; // with one scale, any cut will do
    const auto width = static_cast<int>(
        std::bit_floor(static_cast<unsigned>(std::clamp<Index>(std::min(size, dim) / 4, 1, Index{warpThreads}))));
    launch(quantKernel, queue, blocksFor(queue, rows.count / dim * divideUp(dim, size) * width), 0, rows, dim, size,
           width, quantiser, tensorMax, partials);
}

} // namespace ts::gpu
