#include "core/compute/Scanner.h"
#include "gpu/host/Passes.h"
#include "gpu/kernels/Scan.h"

#include <algorithm>

namespace ts::gpu {
namespace {

PooledGrid emptyGrid(const ScanRequest& request) {
    if (!request.pooling)
        return {};
    const auto buckets = [&](int axis, Index perBucket) {
        return axis == Pooling::noAxis ? 1 : divideUp(request.box.extent[axis], perBucket);
    };
    return {buckets(request.pooling->rowAxis, request.pooling->rowsPerBucket),
            buckets(request.pooling->columnAxis, request.pooling->columnsPerBucket)};
}

/// What is the same for every piece, less the outputs.
ScanPiece patternOf(const ScanRequest& request) {
    ScanPiece pattern{.isPair = request.target != nullptr,
                      .difference = request.difference,
                      .omits = request.omission.isActive(),
                      .maskBelow = static_cast<float>(request.omission.maskBelow),
                      .gapLength = request.omission.gapLength,
                      .sampleStride = static_cast<unsigned>(request.sampleStride()),
                      .brush = request.brush.value_or(Brush()),
                      .valueBins = request.valueBins.value_or(Bins())};
    if (pattern.isPair) {
        pattern.areIntegers = isInteger(request.baseline->type()) && isInteger(request.target->type());
        pattern.differenceBins = request.differenceBins.value_or(Bins());
    }
    return pattern;
}

class ScanPass {
public:
    ScanPass(Pipeline& pipeline, const std::array<Input, 2>& inputs, const ScanRequest& request, Precision precision)
        : m_pipeline(pipeline), m_inputs(inputs), m_request(request), m_precision(precision),
          m_pattern(patternOf(request)),
          m_pieces(request.box, pipeline.chunkElements(inputs[0].data && inputs[1].data)), m_grid(emptyGrid(request)),
          m_buckets(m_grid.rows * m_grid.columns),
          m_sampleCount(request.sampleCount > 0 ? divideUp(request.box.count(), request.sampleStride()) : 0),
          m_segmentsInPiece(divideUp(m_pieces[0].count(), segmentCells)),
          m_samples(pipeline.room<double>(request.channelCount() * m_sampleCount)),
          m_segmentWorst(pipeline.zeros<Counter>(request.worstCount > 0 ? m_pieces.count() * m_segmentsInPiece : 0)),
          m_extremes(pipeline.zeros<Counter>(request.channelCount() * 2 * m_buckets)),
          m_lit(pipeline.zeros<std::uint8_t>(request.brush ? m_buckets : 0)),
          m_bins(pipeline.zeros<Counter>(m_pattern.slots())), m_brushedAndUntame(pipeline.zeros<Counter>(2)) {
        for (std::size_t channel = 0; request.wantsStats && channel < request.channelCount(); ++channel)
            m_stats.emplace_back(pipeline);
        if (request.omission.gaps)
            m_pattern.gaps = pipeline.table(*request.omission.gaps).data();
    }

    std::optional<ScanResult> run(const Control& control) {
        m_pipeline.run(m_pieces.count(), control,
                       [this](Slot& slot, Index index) { launchScan(slot.queue, describe(slot, index), m_precision); });
        for (Partials<StatsPartial>& stats : m_stats)
            stats.fetch(m_pipeline);
        const std::span<const Counter> brushedAndUntame = m_pipeline.fetch(m_brushedAndUntame);
        const std::span<const double> samples = m_pipeline.fetch(m_samples);
        const std::span<const Counter> segmentWorst = m_pipeline.fetch(m_segmentWorst);
        const std::span<const Counter> extremes = m_pipeline.fetch(m_extremes);
        const std::span<const std::uint8_t> lit = m_pipeline.fetch(m_lit);
        const std::span<const Counter> bins = m_pipeline.fetch(m_bins);
        m_pipeline.wait();

        ScanResult raw{.brushed = static_cast<Index>(brushedAndUntame[0])};
        for (std::size_t channel = 0; channel < m_request.channelCount(); ++channel) {
            const StatsPartial stats = m_stats.empty() ? StatsPartial() : m_stats[channel].total();
            if (!stats.isTame(m_precision) || brushedAndUntame[1] != 0)
                return std::nullopt;
            raw.stats[channel] = stats.stats();
            std::ranges::copy_if(samples.subspan(channel * m_sampleCount, m_sampleCount),
                                 std::back_inserter(raw.samples[channel]),
                                 [](double value) { return std::isfinite(value); });
            m_grid.extremes[channel] = intervalsOf(extremes.subspan(2 * channel * m_buckets, 2 * m_buckets));
        }
        (m_request.target ? raw.density : raw.histograms[Baseline])
            .assign(bins.begin(), bins.begin() + m_pattern.valueSlots());
        raw.histograms[Difference].assign(bins.begin() + m_pattern.valueSlots(), bins.end());
        m_grid.lit.assign(lit.begin(), lit.end());
        raw.worst = worstCells(segmentWorst, control);
        return finish(raw);
    }

private:
    ScanPiece describe(Slot& slot, Index index) const {
        const Box box = m_pieces[index];
        ScanPiece piece = m_pattern;
        piece.count = static_cast<unsigned>(box.count());
        piece.firstPosition = flatIndexOf(box.start, m_request.baseline->shape());
        for (std::size_t side = 0; side < (piece.isPair ? 2 : 1); ++side) {
            const Input& input = m_inputs[side];
            piece.isWhole[side] = input.data != nullptr;
            piece.sides[side] = input.data ? DeviceValues{input.data, input.tensor.type()}
                                           : m_pipeline.upload(slot, side, input.tensor, box);
        }
        const Index firstBucket = describeAxes(box, piece);
        const Index before = cellsBefore(box, m_request.box);
        piece.samplePhase = static_cast<unsigned>(before % piece.sampleStride);
        for (std::size_t channel = 0; channel < m_request.channelCount(); ++channel) {
            piece.stats[channel] = m_stats.empty() ? nullptr : m_stats[channel].of(slot);
            piece.samples[channel] = from(m_samples, channel * m_sampleCount + before / piece.sampleStride);
            piece.extremes[channel] = from(m_extremes, 2 * (channel * m_buckets + firstBucket));
        }
        piece.segmentWorst = from(m_segmentWorst, index * m_segmentsInPiece);
        piece.lit = from(m_lit, firstBucket);
        piece.brushed = m_request.brush ? from(m_brushedAndUntame, 0) : nullptr;
        piece.bins = m_bins.data();
        piece.untame = from(m_brushedAndUntame, 1);
        return piece;
    }

    /// Returns the bucket of the piece's first cell.
    Index describeAxes(const Box& box, ScanPiece& piece) const {
        const Shape strides = rowMajorStrides(m_request.baseline->shape());
        const Pooling pooling = m_request.pooling.value_or(Pooling());
        Index firstBucket = 0;
        for (int axis = static_cast<int>(box.extent.size()); axis-- > 0;) {
            const Index offset = box.start[axis] - m_request.box.start[axis];
            const Index perBucket = axis == pooling.rowAxis      ? pooling.rowsPerBucket
                                    : axis == pooling.columnAxis ? pooling.columnsPerBucket
                                                                 : 1;
            const Index gridStride = axis == pooling.rowAxis ? m_grid.columns : axis == pooling.columnAxis ? 1 : 0;
            firstBucket += offset / perBucket * gridStride;
            if (box.extent[axis] > 1)
                piece.axes[piece.rank++] = {static_cast<unsigned>(box.extent[axis]), strides[axis],
                                            static_cast<unsigned>(offset % perBucket), static_cast<unsigned>(perBucket),
                                            static_cast<unsigned>(gridStride)};
        }
        return firstBucket;
    }

    std::vector<Interval> intervalsOf(std::span<const Counter> keys) const {
        std::vector<Interval> intervals(keys.size() / 2);
        for (std::size_t i = 0; i < intervals.size(); ++i) {
            if (const Counter low = keys[2 * i]; low != 0)
                intervals[i].low = numberOfKey(~low, m_precision);
            if (const Counter high = keys[2 * i + 1]; high != 0)
                intervals[i].high = high == nanKey ? std::nan("") : numberOfKey(high, m_precision);
        }
        return intervals;
    }

    /// The k worst cells lie in the k worst segments, which the host looks through.
    std::vector<RankedCell> worstCells(std::span<const Counter> keys, const Control& control) const {
        std::vector<RankedCell> segments;
        for (Index segment = 0; const Counter key : keys) {
            if (key != 0 && numberOfKey(key, m_precision) > 0)
                segments.push_back({segment, numberOfKey(key, m_precision)});
            ++segment;
        }
        keepWorst(segments, m_request.worstCount);
        const ScanRequest request{.baseline = m_request.baseline,
                                  .target = m_request.target,
                                  .box = m_request.box,
                                  .difference = m_request.difference,
                                  .worstCount = m_request.worstCount,
                                  .omission = m_request.omission};
        Scanner scanner(m_plain, request);
        for (const RankedCell& segment : segments) {
            const Box piece = m_pieces[segment.position / m_segmentsInPiece];
            const Index first = segment.position % m_segmentsInPiece * segmentCells;
            forEachBoxOfRange(piece.extent, first, std::min<Index>(segmentCells, piece.count() - first), [&](Box part) {
                std::ranges::transform(part.start, piece.start, part.start.begin(), std::plus());
                scanner.merge(scanner.scanPiece(part, control));
            });
        }
        return scanner.finish().worst;
    }

    ScanResult finish(const ScanResult& raw) {
        ScanRequest unpooled = m_request;
        unpooled.pooling.reset();
        Scanner scanner(m_plain, unpooled);
        scanner.merge(raw);
        ScanResult result = scanner.finish();
        result.grid = std::move(m_grid);
        return result;
    }

    Pipeline& m_pipeline;
    const std::array<Input, 2>& m_inputs;
    const ScanRequest& m_request;
    Precision m_precision;
    Kernels m_plain;
    ScanPiece m_pattern;
    Tiling m_pieces;
    PooledGrid m_grid;
    Index m_buckets;
    Index m_sampleCount;
    Index m_segmentsInPiece;
    /// For each channel, if they are wanted.
    std::vector<Partials<StatsPartial>> m_stats;
    std::span<double> m_samples;
    std::span<Counter> m_segmentWorst;
    std::span<Counter> m_extremes;
    std::span<std::uint8_t> m_lit;
    std::span<Counter> m_bins;
    std::span<Counter> m_brushedAndUntame;
};

} // namespace

bool fitsScanKernel(const ScanRequest& request) {
    const Pooling pooling = request.pooling.value_or(Pooling());
    return request.box.count() > 0 && squeezed(request.box.extent).size() <= mostScanAxes &&
           std::max({pooling.rowsPerBucket, pooling.columnsPerBucket, request.sampleStride()}) < Index{1} << 31;
}

std::optional<ScanResult> scanOnGpu(Pipeline& pipeline, const std::array<Input, 2>& inputs, const ScanRequest& request,
                                    Precision precision, const Control& control) {
    return ScanPass(pipeline, inputs, request, precision).run(control);
}

} // namespace ts::gpu
