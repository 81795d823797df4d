// The rotation study. A block reads a tile of whole rows into shared memory, and there measures and quantises it,
// rotates it, and does both again.
#include "gpu/kernels/Butterflies.cuh"
#include "gpu/kernels/Meter.cuh"

#include <numeric>

namespace ts::gpu {
namespace {

constexpr unsigned usualTile = 8192;
/// The elements that a warp transforms by shuffles.
constexpr unsigned warpElements = warpThreads * packSize;

struct StudyArguments {
    DeviceValues rows;
    unsigned rowsInTile;
    /// The length of a row in the tile, with its padding.
    unsigned pitch;
    /// The logarithm of the length of a run.
    int stages;
    float factor;
    /// One is set if there is a seed.
    const float* signsBefore;
    const float* signsAfter;
    const float* mixer;
    std::array<MeterSettings<float>, 2> sides;
    std::array<OutlierPartial*, 2> partials;
};

TS_PORTABLE unsigned roomFor(unsigned elements) {
    return (elements + warpElements - 1) / warpElements * warpElements;
}

template <class Real> __device__ Real finiteOrZero(Real value, unsigned& nonFinite) {
    nonFinite += std::isfinite(value) ? 0 : 1;
    return std::isfinite(value) ? value : 0;
}

/// Fills the tile's room, with zeros for padding and for what is not finite.
__device__ void loadTile(const StudyArguments& arguments, unsigned firstRow, unsigned rows, float* tile,
                         unsigned& nonFinite) {
    const unsigned dim = arguments.sides[0].dim;
    const unsigned pitch = arguments.pitch;
    const unsigned first = firstRow * dim;
    const unsigned packs =
        pitch == dim && first % packSize == 0 && isCommon(arguments.rows.type) ? rows * dim / packSize : 0;
#pragma unroll 4
    for (unsigned pack = threadIdx.x; pack < packs; pack += blockThreads) {
        Pack<float> v = loadPack(arguments.rows, first / packSize + pack);
#pragma unroll
        for (float& value : v)
            value = finiteOrZero(value, nonFinite);
        storePack(v, tile + pack * packSize);
    }
#pragma unroll 1
    for (unsigned i = packs * packSize + threadIdx.x; i < roomFor(rows * pitch); i += blockThreads)
        tile[i] = i / pitch < rows && i % pitch < dim
                      ? finiteOrZero(loadFloat(arguments.rows, first + i / pitch * dim + i % pitch), nonFinite)
                      : 0;
    __syncthreads();
}

__device__ void applySigns(const StudyArguments& arguments, const float* signs, unsigned rows, float* tile) {
    if (!signs)
        return;
    for (unsigned channel = threadIdx.x; channel < arguments.sides[0].dim; channel += blockThreads)
#pragma unroll 1
        for (unsigned row = 0; row < rows; ++row)
            tile[row * arguments.pitch + channel] *= signs[channel];
    __syncthreads();
}

/// Eight stages in registers and by shuffles, and then three at a time through the tile.
template <int order> __device__ void rotateTile(const StudyArguments& arguments, unsigned rows, float* tile) {
    const unsigned count = rows * arguments.pitch;
    const int stages = arguments.stages;
    applySigns(arguments, arguments.signsBefore, rows, tile);
    for (unsigned i = threadIdx.x * packSize; i < roomFor(count); i += blockThreads * packSize) {
        Pack<float> v = loadPack<DType::F32>(tile, i / packSize);
#pragma unroll
        for (float& value : v)
            value *= arguments.factor;
        withinWarp(v, stages);
        storePack(v, tile + i);
    }
    __syncthreads();
    for (int stage = 8; stage < stages; stage += 3) {
        // The last three stages are taken together, of which the first may have been done.
        const int low = std::min(stage, stages - 3);
        for (unsigned item = threadIdx.x; item < count / packSize; item += blockThreads) {
            float* const first = tile + (item >> low << (low + 3) | (item & ((1U << low) - 1)));
            Pack<float> v;
#pragma unroll
            for (unsigned i = 0; i < packSize; ++i)
                v[i] = first[i << low];
            withinPack(v, 3, stage - low);
#pragma unroll
            for (unsigned i = 0; i < packSize; ++i)
                first[i << low] = v[i];
        }
        __syncthreads();
    }
    if constexpr (order > 1) {
        for (unsigned column = threadIdx.x; column < count / order; column += blockThreads)
            mixColumn<order>(tile, tile, column, stages, arguments.mixer);
        __syncthreads();
    }
    applySigns(arguments, arguments.signsAfter, rows, tile);
}

template <int order>
__global__ void __launch_bounds__(blockThreads, order > 12 ? 1 : 2)
    studyKernel(const __grid_constant__ StudyArguments arguments) {
    auto* const tile = static_cast<float*>(dynamicSharedMemory());
    const auto at = [tile](unsigned index) { return tile[index]; };
    Meter<float> before(arguments.sides[0]);
    Meter<float> after(arguments.sides[1]);
    unsigned nonFinite = 0;
    const unsigned allRows = static_cast<unsigned>(arguments.rows.count) / arguments.sides[0].dim;
    for (unsigned first = blockIdx.x * arguments.rowsInTile; first < allRows;
         first += gridDim.x * arguments.rowsInTile) {
        const unsigned rows = std::min(arguments.rowsInTile, allRows - first);
        loadTile(arguments, first, rows, tile, nonFinite);
        before.add(at, rows, arguments.pitch);
        __syncthreads();
        rotateTile<order>(arguments, rows, tile);
        after.add(at, rows, arguments.pitch);
        __syncthreads();
    }
    mergeBlock(before.partial(nonFinite), arguments.partials[0]);
    mergeBlock(after.partial(0), arguments.partials[1]);
}

/// One side that lies in global memory. What is not finite counts as 0 only in the side before.
template <class Real>
__global__ void __launch_bounds__(blockThreads, 1)
    measureKernel(DeviceValues values, unsigned rowsInTile, bool isBefore,
                  const __grid_constant__ MeterSettings<Real> settings, OutlierPartial* partials) {
    Meter<Real> meter(settings);
    unsigned nonFinite = 0;
    const unsigned allRows = static_cast<unsigned>(values.count) / settings.dim;
    for (unsigned first = blockIdx.x * rowsInTile; first < allRows; first += gridDim.x * rowsInTile) {
        const unsigned rows = std::min(rowsInTile, allRows - first);
        const unsigned start = first * settings.dim;
        for (unsigned i = threadIdx.x; isBefore && i < rows * settings.dim; i += blockThreads)
            finiteOrZero(loadAs<Real>(values, start + i), nonFinite);
        const auto at = [&](unsigned index) {
            const Real value = loadAs<Real>(values, start + index);
            return isBefore && !std::isfinite(value) ? 0 : value;
        };
        meter.add(at, rows, settings.dim);
    }
    mergeBlock(meter.partial(nonFinite), partials);
}

Index pitchOf(const RotationPlan& plan) {
    return plan.dim / plan.block * plan.padded;
}

/// So many that the next tile starts with a whole pack, if they fit.
Index rowsInTileOf(Index pitch) {
    const Index rows = std::max<Index>(usualTile / pitch, 1);
    const Index aligned = packSize / std::gcd<Index>(pitch, packSize);
    return rows >= aligned ? rows / aligned * aligned : rows;
}

std::size_t tileBytes(const RotationPlan& plan) {
    return roomFor(static_cast<unsigned>(rowsInTileOf(pitchOf(plan)) * pitchOf(plan))) * sizeof(float);
}

void launchFused(const Queue& queue, const DeviceRotation& rotation, const RotationQuery& query,
                 const DeviceValues& rows, const StudyOutputs& outputs) {
    const RotationPlan& plan = rotation.plan;
    const Index rowsInTile = rowsInTileOf(pitchOf(plan));
    const StudyArguments arguments{rows,
                                   static_cast<unsigned>(rowsInTile),
                                   static_cast<unsigned>(pitchOf(plan)),
                                   std::countr_zero(static_cast<std::uint64_t>(plan.runLength())),
                                   static_cast<float>(plan.factor()),
                                   plan.inverse ? nullptr : rotation.signs,
                                   plan.inverse ? rotation.signs : nullptr,
                                   rotation.mixer,
                                   {{{query, 0, plan.dim, rowsInTile, outputs.channelMax[0]},
                                     {query, 1, plan.dim, rowsInTile, outputs.channelMax[1]}}},
                                   outputs.partials};
    const auto launchWith = [&](auto order) {
        launch<studyKernel<decltype(order)::value>>(
            queue, std::min<Index>(divideUp(rows.count / plan.dim, rowsInTile), queue.blocks), tileBytes(plan),
            arguments);
    };
    plan.family == 1 ? launchWith(std::integral_constant<int, 1>()) : withOrder(plan.family, launchWith);
}

} // namespace

bool isFusable(const Queue& queue, const RotationPlan& plan) {
    return !plan.precise && (plan.padded == plan.block || plan.block == plan.dim) &&
           tileBytes(plan) <= queue.sharedBytes;
}

void launchStudy(const Queue& queue, const DeviceRotation& rotation, const RotationQuery& query,
                 const DeviceValues& rows, const StudyOutputs& outputs, std::array<void*, 2> buffers) {
    const RotationPlan& plan = rotation.plan;
    if (isFusable(queue, plan))
        return launchFused(queue, rotation, query, rows, outputs);
    const Index rowsInTile = rowsInTileOf(plan.dim);
    const std::array sides{rows, launchRotation(queue, rotation, rows, buffers)};
    for (std::size_t side = 0; side < sides.size(); ++side)
        withReal(precisionFor(plan.resultType()), [&](auto real) {
            launch<measureKernel<decltype(real)>>(
                queue, std::min<Index>(divideUp(rows.count / plan.dim, rowsInTile), queue.blocks), 0, sides[side],
                static_cast<unsigned>(rowsInTile), side == 0,
                MeterSettings<decltype(real)>(query, side, plan.dim, rowsInTile, outputs.channelMax[side]),
                outputs.partials[side]);
        });
}

} // namespace ts::gpu
