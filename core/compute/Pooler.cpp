#include "core/compute/Pooler.h"

#include <algorithm>

namespace ts {
namespace {

constexpr std::size_t litLayer = 3;

struct FoldedLine {
    std::vector<double> low;
    std::vector<double> high;
};

std::array<FoldedLine, 4>& foldedLines() {
    thread_local std::array<FoldedLine, 4> lines;
    return lines;
}

} // namespace

Pooler::Pooler(const Kernels& kernels, const ScanRequest& request)
    : m_kernels(kernels), m_hasBlanks(request.omission.isActive()), m_box(request.box) {
    const Pooling& pooling = *request.pooling;
    m_across = {pooling.rowAxis, pooling.rowsPerBucket};
    m_along = {pooling.columnAxis, pooling.columnsPerBucket, 1};
    m_grid.rows = divideUp(extentIn(m_box, m_across), m_across.perBucket);
    m_grid.columns = divideUp(extentIn(m_box, m_along), m_along.perBucket);
    m_across.gridStride = m_grid.columns;
    if (m_across.axis > m_along.axis)
        std::swap(m_across, m_along);

    for (int axis = 0; axis < std::ssize(m_box.extent); ++axis)
        if (axis != m_across.axis && axis != m_along.axis)
            m_order.push_back(axis);
    for (const int axis : {m_across.axis, m_along.axis})
        if (axis != Pooling::noAxis)
            m_order.push_back(axis);

    for (std::size_t channel = 0; channel < request.channelCount(); ++channel)
        m_grid.extremes[channel].resize(m_grid.rows * m_grid.columns);
    if (request.brush)
        m_grid.lit.resize(m_grid.rows * m_grid.columns);
}

Index Pooler::offsetIn(const Box& block, const Direction& direction) const {
    return direction.axis == Pooling::noAxis ? 0 : block.start[direction.axis] - m_box.start[direction.axis];
}

Index Pooler::extentIn(const Box& block, const Direction& direction) {
    return direction.axis == Pooling::noAxis ? 1 : block.extent[direction.axis];
}

void Pooler::fold(std::span<const double> values, double* low, double* high) const {
    for (auto run = values.begin(); run != values.end();) {
        const auto end = m_hasBlanks ? std::find_if(run, values.end(), isBlank) : values.end();
        m_kernels.fold({run, end}, low + (run - values.begin()), high + (run - values.begin()));
        run = std::find_if_not(end, values.end(), isBlank);
    }
}

void Pooler::Worker::add(const Box& block, const BlockValues& values) {
    const Index first = m_pooler.offsetIn(block, m_pooler.m_along);
    const Index length = extentIn(block, m_pooler.m_along);
    const Index firstLine = m_pooler.offsetIn(block, m_pooler.m_across);
    const Index lines = extentIn(block, m_pooler.m_across);
    const Index layers = block.count() / (lines * length);
    std::array<FoldedLine, 4>& folded = foldedLines();
    for (Index line = 0; line < lines; ++line) {
        const Index bucket = (firstLine + line) / m_pooler.m_across.perBucket;
        const bool starts = bucket != m_bucket || first != m_first || length != m_length;
        if (starts) {
            flush();
            m_bucket = bucket;
            m_first = first;
            m_length = length;
        }
        for (std::size_t channel = 0; channel < values.size(); ++channel) {
            m_used[channel] = values[channel] != nullptr;
            if (!m_used[channel])
                continue;
            if (starts) {
                folded[channel].low.assign(length, infinity);
                folded[channel].high.assign(length, -infinity);
            }
            for (Index layer = 0; layer < layers; ++layer)
                m_pooler.fold({values[channel] + (layer * lines + line) * length, folded[channel].low.size()},
                              folded[channel].low.data(), folded[channel].high.data());
        }
    }
}

void Pooler::Worker::flush() {
    if (m_bucket < 0)
        return;
    const Direction& along = m_pooler.m_along;
    const Index firstPlace = m_bucket * m_pooler.m_across.gridStride + m_first / along.perBucket * along.gridStride;
    m_bucket = -1;
    thread_local std::vector<Interval> buckets;
    for (std::size_t channel = 0; channel < m_used.size(); ++channel) {
        if (!m_used[channel])
            continue;
        const FoldedLine& line = foldedLines()[channel];
        buckets.clear();
        for (Index at = 0, room = along.perBucket - m_first % along.perBucket; at < m_length; room = along.perBucket) {
            const Index count = std::min(room, m_length - at);
            buckets.push_back(count == 1 ? Interval{line.low[at], line.high[at]}
                                         : m_pooler.m_kernels.unite(&line.low[at], &line.high[at], count));
            at += count;
        }
        const std::lock_guard lock(m_pooler.m_mutex);
        Index place = firstPlace;
        for (const Interval& bucket : buckets) {
            if (channel != litLayer)
                m_pooler.m_grid.extremes[channel][place].include(bucket);
            else if (bucket.high > 0)
                m_pooler.m_grid.lit[place] = 1;
            place += along.gridStride;
        }
    }
}

} // namespace ts
