#include "gpu/host/Passes.h"
#include "gpu/kernels/Study.h"

#include <algorithm>
#include <bit>

namespace ts::gpu {
namespace {

DeviceRotation onDevice(Pipeline& pipeline, const Rotation& rotation) {
    return {static_cast<const RotationPlan&>(rotation), pipeline.table(rotation.signs).data(),
            pipeline.table(rotation.mixer).data()};
}

std::array<void*, 2> buffersFor(Slot& slot, const RotationPlan& plan, Index count) {
    return {slot.work[0].reserve(rotationBytes(plan, count)), slot.work[1].reserve(rotationBytes(plan, count))};
}

} // namespace

std::optional<RotationSums> rotationSumsOnGpu(Pipeline& pipeline, const Input& rows, const Rotation& rotation,
                                              const RotationQuery& query, const Control& control) {
    const Index dim = rotation.dim;
    const DeviceRotation tables = onDevice(pipeline, rotation);
    std::array partials{Partials<OutlierPartial>(pipeline), Partials<OutlierPartial>(pipeline)};
    const std::span<Counter> channelMax = pipeline.zeros<Counter>(2 * dim);
    const bool isFused = isFusable(pipeline.queue(), rotation);
    pipeline.runOver(
        rows.tensor.count(), pipeline.chunkElements(isFused && rows.isInPlace()), dim, control,
        [&](Slot& slot, Index first, Index count) {
            launchStudy(slot.queue, tables, query, pipeline.valuesOf(slot, 0, rows, first, count),
                        {{partials[0].of(slot), partials[1].of(slot)}, {from(channelMax, 0), from(channelMax, dim)}},
                        isFused ? std::array<void*, 2>() : buffersFor(slot, rotation, count));
        });
    partials[0].fetch(pipeline);
    partials[1].fetch(pipeline);
    const std::span<const Counter> maxima = pipeline.fetch(channelMax);
    pipeline.wait();

    RotationSums sums(dim);
    for (std::size_t side = 0; side < partials.size(); ++side) {
        const OutlierPartial total = partials[side].total();
        RotationSums::Side& figures = sums.sides[side];
        sums.nonFinite += total.nonFinite;
        figures.moments = total.spread.absolute();
        figures.quantError = total.quantError;
        std::ranges::transform(maxima.subspan(side * dim, dim), figures.channelMax.begin(), [&](Counter bits) {
            return rotation.precise ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<unsigned>(bits));
        });
        if (!std::isfinite(figures.moments.m4) || !isTame(std::ranges::max(figures.channelMax)))
            return std::nullopt;
    }
    return sums;
}

void rotateOnGpu(Pipeline& pipeline, const Rotation& rotation, const Input& rows, Index first, Index count,
                 std::byte* out, cudaMemcpyKind kind, const Control& control) {
    const DeviceRotation tables = onDevice(pipeline, rotation);
    const std::size_t size = sizeOf(rotation.resultType());
    pipeline.runOver(count, pipeline.options().loneChunkElements(), rotation.dim, control,
                     [&](Slot& slot, Index done, Index length) {
                         const DeviceValues result =
                             launchRotation(slot.queue, tables, pipeline.valuesOf(slot, 0, rows, first + done, length),
                                            buffersFor(slot, rotation, length));
                         queueCopy(out + done * size, result.data, length * size, kind, slot.queue.stream);
                     });
    pipeline.wait();
}

} // namespace ts::gpu
