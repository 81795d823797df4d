#include "gpu/host/Passes.h"

#include "gpu/kernels/Hadamard.h"
#include "gpu/kernels/Outliers.h"

#include <algorithm>
#include <bit>

namespace ts::gpu {
namespace {

class Rotator {
public:
    Rotator(const Rotation& rotation, cudaStream_t stream)
        : m_plan(rotation), m_signs(rotation.signs, stream), m_mixer(rotation.mixer, stream) {}

    DeviceValues operator()(Slot& slot, const DeviceValues& rows) const {
        const std::size_t bytes = rotationBytes(m_plan, rows.count);
        return launchRotation(slot.queue, {m_plan, m_signs.data(), m_mixer.data()}, rows,
                              {slot.work[0].reserve(bytes), slot.work[1].reserve(bytes)});
    }

private:
    const RotationPlan& m_plan;
    DeviceArray<float> m_signs;
    DeviceArray<float> m_mixer;
};

} // namespace

std::optional<RotationSums> rotationSumsOnGpu(Pipeline& pipeline, const Tensor& rows, const Rotation& rotation,
                                              const RotationQuery& query, const Control& control) {
    const Index dim = rotation.dim;
    const Rotator rotate(rotation, pipeline.stream());
    const std::array<Partials<OutlierPartial>, 2> partials{Partials<OutlierPartial>(pipeline),
                                                           Partials<OutlierPartial>(pipeline)};
    const DeviceArray<Counter> channelMax(2 * dim, pipeline.stream());
    pipeline.runOver(rows.count(), dim, control, [&](Slot& slot, Index first, Index count) {
        const DeviceValues before = pipeline.upload(slot, 0, rows, first, count);
        for (std::size_t side = 0; const DeviceValues& values : {before, rotate(slot, before)}) {
            launchOutliers(slot.queue, values, dim, channelMax.from(side * dim), partials[side].of(slot));
            if (query.quantiser)
                launchQuantError(slot.queue, values, dim, *query.quantiser, query.tensorMax[side],
                                 partials[side].of(slot));
            ++side;
        }
    });

    const std::array totals{partials[0].total(), partials[1].total()};
    if (totals[0].untame + totals[1].untame + totals[1].nonFinite > 0)
        return std::nullopt;
    RotationSums sums(dim);
    sums.nonFinite = totals[0].nonFinite;
    for (std::size_t side = 0; side < totals.size(); ++side) {
        sums.sides[side].moments = totals[side].spread.absolute();
        sums.sides[side].quantError = totals[side].quantError;
        std::ranges::transform(channelMax.read(side * dim, dim), sums.sides[side].channelMax.begin(),
                               [](Counter bits) { return std::bit_cast<double>(bits); });
    }
    return sums;
}

void rotateRowsOnGpu(Pipeline& pipeline, const Rotation& rotation, Values rows, std::byte* out) {
    const Rotator rotate(rotation, pipeline.stream());
    const std::size_t size = sizeOf(rotation.resultType());
    pipeline.runOver(static_cast<Index>(rows.count), rotation.dim, {}, [&](Slot& slot, Index first, Index count) {
        const DeviceValues result = rotate(slot, Pipeline::upload(slot, rows.part(first, count)));
        copyNow(out + first * size, result.data, count * size, cudaMemcpyDeviceToHost, slot.queue.stream);
    });
}

} // namespace ts::gpu
