// Where a pair's error sits. The summaries that the diff has left spare these kernels nearly all of the values.
#include "gpu/kernels/Loads.cuh"
#include "gpu/kernels/Survey.h"

#include <bit>

namespace ts::gpu {
namespace {

/// Both are 0 where a side is masked or not finite.
__device__ std::array<float, 2> keptPair(const PairChunk& chunk, unsigned index) {
    const float x = loadFloat(chunk.x, index);
    const float y = loadFloat(chunk.y, index);
    const bool isKept = std::isfinite(x) && std::isfinite(y) && !(fminf(x, y) <= chunk.maskBelow);
    return {isKept ? x : 0, isKept ? y : 0};
}

__device__ Survey::Point pointAt(const PairChunk& chunk, unsigned index, float rowSize) {
    const auto [x, y] = keptPair(chunk, index);
    const float own = fmaxf(fabsf(x), fabsf(y));
    return {chunk.first + index, fabsf(y - x), own > 0 ? fmaxf(own, rowSize) : 0};
}

/// Calls `visit(first, end, summary)` with this lane's share of a row, in parts of at most one pack. A part that is
/// not all of its pack counts as declined.
template <class Visit>
__device__ void forEachPart(const PairChunk& chunk, unsigned first, unsigned end, unsigned width, Visit visit) {
    for (unsigned pack = first / packSize + threadIdx.x % width; pack * packSize < end; pack += width) {
        const unsigned from = std::max(pack * packSize, first);
        const unsigned to = std::min((pack + 1) * packSize, end);
        visit(from, to, chunk.summaries && to - from == packSize ? chunk.summaries[pack] : PackSummary{-1});
    }
}

/// Of this lane's share.
__device__ double squaresOfRow(const PairChunk& chunk, unsigned first, unsigned end, unsigned width) {
    constexpr float shrink = 0x1p-20F; // so that the longest row's packs cannot overflow
    float ofPacks = 0;
    double ofRest = 0;
    forEachPart(chunk, first, end, width, [&](unsigned from, unsigned to, PackSummary summary) {
        if (!summary.isDeclined())
            ofPacks += shrink * summary.squares;
#pragma unroll 1
        for (unsigned index = from; summary.isDeclined() && index < to; ++index)
            if (const float x = keptPair(chunk, index)[0]; x != 0)
                ofRest += double{x} * x;
    });
    return double{ofPacks} * (1 / shrink) + ofRest;
}

__device__ void keepSuspect(const WorstTable& worst, unsigned index, float error) {
    const auto bucket = static_cast<unsigned>(splitMix(0, index)) & (worst.bucketCount - 1);
    const Counter last = keepLargest(worst.buckets[bucket], Counter{bitsAs<unsigned>(error)} << 32U | index);
    raiseTo(worst.floor, last >> 32U);
}

/// `width` lanes, a power of two, take each row.
__global__ void __launch_bounds__(blockThreads, 4)
    rowSurveyKernel(const __grid_constant__ PairChunk chunk, unsigned length, unsigned width, float limit,
                    float* rowSizes, WorstTable worst, DiffTotals* totals) {
    const unsigned rows = chunk.count / length;
    // The lanes of a warp leave the loop together, as its shuffles need them all.
    for (unsigned row = threadInGrid() / width; row - threadIdx.x % warpThreads / width < rows;
         row += threadsInGrid() / width) {
        const bool isLive = row < rows && !chunk.hasGapIn(row * length); // a gap is whole rows
        const unsigned first = isLive ? row * length : 0;
        const unsigned end = isLive ? first + length : 0;
        Sum<double> squares{squaresOfRow(chunk, first, end, width)};
        mergeWarp(squares, static_cast<int>(width));
        const auto rowSize = static_cast<float>(std::sqrt(squares.value / length));
        if (isLive && threadIdx.x % width == 0)
            rowSizes[row] = rowSize;

        // Once enough are counted, only those matter that the table would keep.
        const bool counts = totals->suspects < DiffSettings::mostSuspects;
        const float floor = worst.buckets ? bitsAs<float>(static_cast<unsigned>(*worst.floor)) : infinityOf<float>;
        const float threshold = counts ? limit : fmaxf(limit, floor);
        const float leastGap = threshold * rowSize * 0.999F;
        unsigned found = 0;
        forEachPart(chunk, first, end, width, [&](unsigned from, unsigned to, PackSummary summary) {
            if (!summary.isDeclined() && summary.largestGap <= leastGap)
                return;
#pragma unroll 1
            for (unsigned index = from; index < to; ++index) {
                const Survey::Point point = pointAt(chunk, index, rowSize);
                if (!(point.gap > leastGap && point.error() > threshold))
                    continue;
                ++found;
                if (point.error() > floor)
                    keepSuspect(worst, index, point.error());
            }
        });
        if (counts && found > 0)
            atomicAdd(&totals->suspects, Counter{found});
    }
}

__device__ void copyStripe(const DeviceValues& values, unsigned size, const SurveyPicks& picks, std::byte* stripe) {
    const unsigned bytesInRow = Survey::stripeWidth * size;
    const unsigned bytes = static_cast<unsigned>(values.count) / picks.rowLength * bytesInRow;
    for (unsigned byte = threadInGrid(); byte < bytes; byte += threadsInGrid())
        stripe[byte] = storedAt<std::byte>(
            values, (Index{byte / bytesInRow} * picks.rowLength + picks.stripeStart) * size + byte % bytesInRow);
}

__global__ void __launch_bounds__(blockThreads)
    picksKernel(const __grid_constant__ PairChunk chunk, const __grid_constant__ SurveyPicks picks) {
    const auto pickAt = [&](unsigned index) {
        return chunk.hasGapIn(index) ? Survey::Point{} : pointAt(chunk, index, picks.rowSizes[index / picks.rowLength]);
    };
    for (unsigned place = threadInGrid(); place < picks.worst.bucketCount * WorstTable::ways;
         place += threadsInGrid()) {
        const Counter key = picks.worst.buckets[place / WorstTable::ways][place % WorstTable::ways];
        picks.worstPoints[place] = key == 0 ? Survey::Point{} : pickAt(static_cast<unsigned>(key));
    }
    for (unsigned i = threadInGrid(); i < picks.sampleCount; i += threadsInGrid())
        picks.sample[i] = pickAt(static_cast<unsigned>(picks.sample[i].position - chunk.first));
    if (picks.stripes[0]) {
        copyStripe(chunk.x, picks.elementSizes[0], picks, picks.stripes[0]);
        copyStripe(chunk.y, picks.elementSizes[1], picks, picks.stripes[1]);
    }
}

} // namespace

void launchRowSurvey(const Queue& queue, const PairChunk& chunk, const DiffSettings& settings, float* rowSizes,
                     const WorstTable& worst, DiffTotals* totals) {
    const auto length = static_cast<unsigned>(settings.rowLength);
    const unsigned width = std::bit_floor(std::clamp<unsigned>(length / (8 * packSize), 1, unsigned{warpThreads}));
    launch<rowSurveyKernel>(queue, blocksFor(queue, Index{chunk.count} / length * width), 0, chunk, length, width,
                            static_cast<float>(settings.suspectLimit), rowSizes, worst, totals);
}

void launchPicks(const Queue& queue, const PairChunk& chunk, const SurveyPicks& picks) {
    launch<picksKernel>(queue, blocksFor(queue, picks.worst.bucketCount * WorstTable::ways), 0, chunk, picks);
}

} // namespace ts::gpu
