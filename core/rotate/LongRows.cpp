#include "core/rotate/LongRows.h"

#include "core/base/LruCache.h"
#include "core/compute/Chunks.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace ts {
namespace {

class RotatedLongRows final : public Tensor {
public:
    RotatedLongRows(TensorPtr rows, const RotationPlan& plan, BackendPtr backend)
        : Tensor(plan.resultType(), rows->shape()), m_rows(std::move(rows)), m_plan(plan),
          m_backend(std::move(backend)) {}

    bool isScattered() const override { return true; }

    void readRange(Index first, Index count, std::byte* out) const override {
        const std::size_t size = sizeOf(type());
        for (const Index end = first + count; first < end;) {
            const Index start = first / m_plan.block * m_plan.block;
            const Index reach = std::min({end, start + pieceElements, (first / m_plan.dim + 1) * m_plan.dim});
            const Index length = divideUp(reach - start, m_plan.block) * m_plan.block;
            const auto blocks = m_plan.block > pieceElements ? longBlock(start) : rotated(start, length);
            const Index taken = std::min(end, start + length) - first;
            std::memcpy(out, blocks->data() + (first - start) * size, taken * size);
            out += taken * size;
            first += taken;
        }
    }

private:
    using Blocks = std::vector<std::byte>;

    std::shared_ptr<const Blocks> rotated(Index start, Index length) const {
        RotationPlan part = m_plan;
        part.dim = length;
        auto result = std::make_shared<Blocks>(length * sizeOf(type()));
        m_backend->rotateRows(Rotation(part, start % m_plan.dim), *m_rows, start, length, result->data());
        return result;
    }

    /// Many reads share it. They wait for one of them to rotate it, as each would need its size several times over.
    std::shared_ptr<const Blocks> longBlock(Index start) const {
        const std::lock_guard lock(m_mutex);
        std::shared_ptr<const Blocks> block = m_recent.find(start);
        if (!block) {
            block = rotated(start, m_plan.block);
            m_recent.insert(start, block);
        }
        return block;
    }

    TensorPtr m_rows;
    RotationPlan m_plan;
    BackendPtr m_backend;
    mutable std::mutex m_mutex;
    mutable LruCache<Index, Blocks> m_recent{4};
};

/// Some neighbouring elements of a tensor, as one row.
class Strip final : public Tensor {
public:
    Strip(const Tensor& whole, Index first, Index count)
        : Tensor(whole.type(), {1, count}), m_whole(whole), m_first(first) {}
    void readRange(Index first, Index count, std::byte* out) const override {
        m_whole.readRange(m_first + first, count, out);
    }

private:
    const Tensor& m_whole;
    Index m_first;
};

/// Measures with the backend's usual pass, under a rotation that changes nothing.
class StripMeter {
public:
    static constexpr Index width = Index{1} << 16;

    StripMeter(const Tensor& rows, const Backend& backend, const Control& control)
        : m_rows(rows), m_backend(backend), m_control(control.quiet()) {}

    /// Calls `visit(first, sums)` for each strip of a range that lies in one row.
    template <class Visit>
    void forEach(Index first, Index end, Index step, const RotationQuery& query, Visit visit) const {
        for (; first < end; first += step) {
            const Strip strip(m_rows, first, std::min(step, end - first));
            const Rotation identity({.dim = strip.count(), .precise = true});
            visit(first, m_backend.rotationSums(strip, identity, query, m_control));
        }
    }

    Wide quantErrorOfRow(Index first, Quantiser quantiser, double tensorMax) const {
        const Index end = first + m_rows.shape()[1];
        Wide error = 0;
        const auto add = [&error](Index, const RotationSums& sums) { error += sums.sides[0].quantError; };
        if (const Index group = quantiser.group; group <= width) {
            forEach(first, end, group == Quantiser::wholeTensor ? width : width / group * group,
                    {quantiser, {tensorMax, tensorMax}}, add);
            return error;
        }
        // A group that spans strips is quantised as a tensor of its own. Only formats with one exact scale allow it.
        for (const Index group = std::exchange(quantiser.group, Quantiser::wholeTensor); first < end; first += group) {
            const Index groupEnd = std::min(first + group, end);
            double largest = 0;
            forEach(first, groupEnd, width, {}, [&largest](Index, const RotationSums& sums) {
                largest = std::max(largest, std::ranges::max(sums.sides[0].channelMax));
            });
            forEach(first, groupEnd, width, {quantiser, {largest, largest}}, add);
        }
        return error;
    }

private:
    const Tensor& m_rows;
    const Backend& m_backend;
    Control m_control;
};

/// T is the narrowest type that holds the rows' magnitudes.
template <class T>
Outliers outliersInStrips(const Tensor& rows, const std::optional<Quantiser>& quantiser, const Backend& backend,
                          const Control& control, Index& nonFinite) {
    const StripMeter meter(rows, backend, control);
    const Index dim = rows.shape()[1];
    Moments<Wide> moments;
    std::vector<T> channelMax;
    channelMax.reserve(dim); // it takes memory as it is filled, by when the first block has been rotated
    for (Index row = 0; row < rows.count(); row += dim) {
        meter.forEach(row, row + dim, StripMeter::width, {}, [&](Index first, const RotationSums& sums) {
            const std::vector<double>& maxima = sums.sides[0].channelMax;
            channelMax.resize(std::max(channelMax.size(), first - row + maxima.size()));
            for (Index channel = first - row; const double absMax : maxima) {
                channelMax[channel] = std::max(channelMax[channel], static_cast<T>(absMax));
                ++channel;
            }
            moments.merge(sums.sides[0].moments);
            nonFinite += sums.nonFinite;
            control.report(static_cast<double>(first) / static_cast<double>(rows.count()));
        });
    }
    std::optional<Wide> quantError;
    const double tensorMax = std::ranges::max(channelMax);
    for (Index row = 0; quantiser && row < rows.count(); row += dim)
        quantError = quantError.value_or(0) + meter.quantErrorOfRow(row, *quantiser, tensorMax);
    return outliersOf(moments, quantError, std::move(channelMax));
}

} // namespace

bool hasFewLongRows(const Tensor& tensor, const RotationPlan& plan) {
    return plan.dim > pieceElements && tensor.count() / plan.dim < 16;
}

TensorPtr rotatedLongRows(TensorPtr rows, const RotationPlan& plan, BackendPtr backend) {
    return std::make_shared<RotatedLongRows>(std::move(rows), plan, std::move(backend));
}

Outliers outliersOfLongRows(const Tensor& rows, const std::optional<Quantiser>& quantiser, const Backend& backend,
                            const Control& control, Index& nonFinite) {
    return fitsFloat(rows.type()) ? outliersInStrips<float>(rows, quantiser, backend, control, nonFinite)
                                  : outliersInStrips<double>(rows, quantiser, backend, control, nonFinite);
}

} // namespace ts
