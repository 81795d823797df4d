// The Hadamard transform. Of the bits of an element's index in a chunk, 0-2 are transformed in a thread's registers,
// 3-7 by warp shuffles, and 8-10 in registers again after one exchange through shared memory. A thread holds a pack of
// each of several chunks, so the bits above are transformed in registers too.
#include "gpu/kernels/Butterflies.cuh"
#include "gpu/kernels/Hadamard.h"

#include <bit>
#include <utility>

namespace ts::gpu {
namespace {

constexpr int chunkStages = 11;
constexpr int chunkSize = blockThreads * packSize;
static_assert(chunkSize == 1 << chunkStages);

template <DType type> using Real = std::conditional_t<type == DType::F64, double, float>;

template <class T> struct Arguments {
    const void* in;
    T* out;
    Index count;
    /// The logarithm of the length of a run.
    int stages;
    T factor;
    /// If set, `dim` is a multiple of the pack size.
    const float* signs;
    unsigned dim;
};

/// The pack from element `index`, or zeros from `end` on.
template <DType type> __device__ Pack<Real<type>> loadOrZeros(const void* in, Index index, Index end) {
    return index < end ? loadPack<type>(in, index / packSize) : Pack<Real<type>>{};
}

/// Zeroes what is not finite, and applies the signs and the factor.
template <class T> __device__ void condition(Pack<T>& v, const Arguments<T>& arguments, Index index) {
#pragma unroll
    for (T& value : v)
        value = std::isfinite(value) ? value * arguments.factor : 0;
    if (!arguments.signs)
        return;
    const Pack<float> signs =
        loadPack<DType::F32>(arguments.signs, static_cast<unsigned>(index) % arguments.dim / packSize);
#pragma unroll
    for (int i = 0; i < packSize; ++i)
        v[i] *= signs[i];
}

/// Takes the thread's element of each warp's part of a chunk, and transforms among them.
template <class T> __device__ Pack<T> acrossWarps(const T* chunk, int stages) {
    Pack<T> v;
#pragma unroll
    for (int i = 0; i < packSize; ++i)
        v[i] = chunk[i * blockThreads + threadIdx.x];
    withinPack(v, stages - 8);
    return v;
}

/// The distance is a template's, as `v` stays in registers only if every index is known when it is compiled.
template <std::size_t distance, class T, std::size_t chunks>
__device__ void acrossChunks(std::array<Pack<T>, chunks>& v) {
    if constexpr (distance < chunks) {
#pragma unroll
        for (std::size_t pair = 0; pair < chunks / 2; ++pair) {
            const std::size_t low = 2 * pair - pair % distance;
#pragma unroll
            for (int i = 0; i < packSize; ++i)
                butterfly(v[low][i], v[low + distance][i]);
        }
        acrossChunks<2 * distance>(v);
    }
}

/// Each block transforms `chunks` chunks. If that is more than one, a run is at least as long as all of them.
template <DType type, int chunks>
__global__ void __launch_bounds__(blockThreads, 1) sylvesterKernel(const Arguments<Real<type>> arguments) {
    using T = Real<type>;
    auto* shared = static_cast<T*>(dynamicSharedMemory());
    const int stages = chunks > 1 ? chunkStages : arguments.stages;
    const Index start = Index{blockIdx.x} * chunks * chunkSize;
    std::array<Pack<T>, chunks> v;
#pragma unroll
    for (int chunk = 0; chunk < chunks; ++chunk)
        v[chunk] = loadOrZeros<type>(arguments.in, start + chunk * chunkSize + threadIdx.x * packSize, arguments.count);
#pragma unroll
    for (int chunk = 0; chunk < chunks; ++chunk) {
        condition(v[chunk], arguments, start + chunk * chunkSize + threadIdx.x * packSize);
        withinWarp(v[chunk], stages);
        T* exchange = shared + chunk % 2 * chunkSize; // two in turn, so that one barrier a chunk is enough
        storePack(v[chunk], exchange + threadIdx.x * packSize);
        __syncthreads();
        v[chunk] = acrossWarps(exchange, stages);
    }
    acrossChunks<1>(v);
#pragma unroll
    for (int chunk = 0; chunk < chunks; ++chunk)
#pragma unroll
        for (int i = 0; i < packSize; ++i)
            if (const Index index = start + chunk * chunkSize + i * blockThreads + threadIdx.x;
                chunks > 1 || index < arguments.count)
                arguments.out[index] = v[chunk][i];
}

/// One further stage, in place, for runs too long for a block.
template <class T> __global__ void __launch_bounds__(blockThreads) stageKernel(T* data, Index count, Index half) {
    for (Index pair = threadInGrid(); pair < count / 2; pair += threadsInGrid()) {
        const Index low = 2 * pair - (pair & (half - 1));
        butterfly(data[low], data[low + half]);
    }
}

template <int order, class T>
__global__ void __launch_bounds__(blockThreads, 1)
    mixKernel(const T* in, T* out, Index count, int stages, const float* mixer) {
    for (unsigned column = threadInGrid(); column < count / order; column += threadsInGrid())
        mixColumn<order>(in, out, column, stages, mixer);
}

/// Whole blocks of a family, with a column for every thread at least.
TS_PORTABLE int tileSize(int order, int stages) {
    return order << std::max(stages, 8);
}
TS_PORTABLE int tileRoom(int order, int stages) {
    return static_cast<int>(divideUp(tileSize(order, stages), chunkSize)) * chunkSize;
}

/// Each block transforms and mixes one tile in shared memory. A run must fit a chunk.
template <DType type, int order>
__global__ void __launch_bounds__(blockThreads, 1) familyKernel(const Arguments<float> arguments, const float* mixer) {
    const int stages = arguments.stages;
    const int room = tileRoom(order, stages);
    auto* tile = static_cast<float*>(dynamicSharedMemory());
    float* weights = tile + room;
    const Index start = Index{blockIdx.x} * tileSize(order, stages);
    const Index end = std::min(start + tileSize(order, stages), arguments.count);
    for (unsigned i = threadIdx.x; i < order * order; i += blockThreads)
        weights[i] = mixer[i];
#pragma unroll 2
    for (int chunk = 0; chunk < room; chunk += chunkSize) {
        const Index index = start + chunk + threadIdx.x * packSize;
        Pack<float> v = loadOrZeros<type>(arguments.in, index, end);
        condition(v, arguments, index);
        withinWarp(v, stages);
        storePack(v, tile + chunk + threadIdx.x * packSize);
    }
    __syncthreads();
    for (int chunk = 0; chunk < room && stages > 8; chunk += chunkSize) {
        const Pack<float> v = acrossWarps(tile + chunk, stages);
#pragma unroll
        for (int i = 0; i < packSize; ++i)
            tile[chunk + i * blockThreads + threadIdx.x] = v[i];
    }
    // No barrier: with runs that long, a thread's columns are made of the very elements that it has just written.
    for (unsigned column = threadIdx.x; column < (end - start) / order; column += blockThreads)
        mixColumn<order>(tile, arguments.out + start, column, stages, weights);
}

/// Converts blocks of `from` elements to blocks of `to`, cut or padded with zeros, and applies any signs.
template <class T>
__global__ void __launch_bounds__(blockThreads)
    resizeKernel(DeviceValues in, T* out, Index from, Index to, const float* signs, Index dim) {
    const Index block = std::min(from, to);
    for (Index index = threadInGrid(); index < in.count / from * to; index += threadsInGrid()) {
        const Index at = index % to;
        out[index] = at >= block
                         ? 0
                         : loadAs<T>(in, index / to * from + at) * (signs ? signs[(index / to * block + at) % dim] : 1);
    }
}

template <DType type, int chunks = type == DType::F64 ? 4 : 16>
void launchSylvester(const Queue& queue, const Arguments<Real<type>>& arguments) {
    const Index length = Index{1} << arguments.stages;
    if constexpr (chunks > 1)
        if (length < chunks * chunkSize)
            return launchSylvester<type, chunks / 2>(queue, arguments);
    launch<sylvesterKernel<type, chunks>>(queue, divideUp(arguments.count, chunks * chunkSize),
                                          std::min(chunks, 2) * chunkSize * sizeof(Real<type>), arguments);
    for (Index half = chunks * chunkSize; half < length; half *= 2)
        launch<stageKernel<Real<type>>>(queue, blocksFor(queue, arguments.count / 2), 0, arguments.out, arguments.count,
                                        half);
}

/// Transforms into `arguments.out`, or from there into `spare`, and returns which.
template <DType type>
void* launchTransform(const Queue& queue, const DeviceRotation& rotation, const Arguments<Real<type>>& arguments,
                      Real<type>* spare) {
    const int order = rotation.plan.family;
    if constexpr (type != DType::F64) {
        const std::size_t bytes =
            (tileRoom(order, std::min(arguments.stages, int{chunkStages})) + order * order) * sizeof(float);
        if (order > 1 && arguments.stages <= chunkStages && bytes <= queue.sharedBytes) {
            withOrder(order, [&](auto known) {
                launch<familyKernel<type, decltype(known)::value>>(
                    queue, divideUp(arguments.count, tileSize(order, arguments.stages)), bytes, arguments,
                    rotation.mixer);
            });
            return arguments.out;
        }
    }
    launchSylvester<type>(queue, arguments);
    if (order == 1)
        return arguments.out;
    withOrder(order, [&](auto known) {
        launch<mixKernel<decltype(known)::value, Real<type>>>(queue, blocksFor(queue, arguments.count / order), 0,
                                                              arguments.out, spare, arguments.count, arguments.stages,
                                                              rotation.mixer);
    });
    return spare;
}

template <class T>
DeviceValues rotate(const Queue& queue, const DeviceRotation& rotation, DeviceValues values,
                    std::array<void*, 2> buffers) {
    const RotationPlan& plan = rotation.plan;
    const auto other = [&](const void* used) { return static_cast<T*>(used == buffers[0] ? buffers[1] : buffers[0]); };
    const auto resize = [&](Index from, Index to, const float* signs) {
        const DeviceValues resized{other(values.data), plan.resultType(), values.count / from * to};
        launch<resizeKernel<T>>(queue, blocksFor(queue, resized.count), 0, values, other(values.data), from, to, signs,
                                plan.dim);
        values = resized;
    };
    const float* signs = plan.inverse ? nullptr : rotation.signs;
    const bool isLoadable =
        values.count % packSize == 0 && (plan.precise ? values.type == DType::F64 : isCommon(values.type));
    if (!isLoadable || plan.padded != plan.block || (signs && plan.dim % packSize != 0))
        resize(plan.block, plan.padded, std::exchange(signs, nullptr));

    T* out = other(values.data);
    const Arguments<T> arguments{values.data,
                                 out,
                                 values.count,
                                 std::countr_zero(static_cast<std::uint64_t>(plan.runLength())),
                                 static_cast<T>(plan.factor()),
                                 signs,
                                 static_cast<unsigned>(plan.dim)};
    if constexpr (std::is_same_v<T, double>)
        values.data = launchTransform<DType::F64>(queue, rotation, arguments, other(out));
    else
        withCommonType(values.type, [&](auto type) {
            values.data = launchTransform<decltype(type)::value>(queue, rotation, arguments, other(out));
        });
    values.type = plan.resultType();

    if (plan.padded != plan.block || (plan.inverse && rotation.signs))
        resize(plan.padded, plan.block, plan.inverse ? rotation.signs : nullptr);
    return values;
}

} // namespace

DeviceValues launchRotation(const Queue& queue, const DeviceRotation& rotation, const DeviceValues& rows,
                            std::array<void*, 2> buffers) {
    return rotation.plan.precise ? rotate<double>(queue, rotation, rows, buffers)
                                 : rotate<float>(queue, rotation, rows, buffers);
}

} // namespace ts::gpu
