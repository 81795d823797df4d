#include "gpu/host/Passes.h"

#include "core/compute/Scanner.h"
#include "gpu/kernels/Scan.h"

#include <algorithm>
#include <bit>

namespace ts::gpu {
namespace {

double numberOf(Counter key) {
    return std::bit_cast<double>(key >> 63U != 0 ? key & ~(Counter{1} << 63U) : ~key);
}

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
    ScanPiece pattern{.difference = request.difference,
                      .sampleStride = static_cast<unsigned>(request.sampleStride()),
                      .brush = request.brush.value_or(Brush()),
                      .valueBins = request.valueBins.value_or(Bins())};
    pattern.isPair = request.target != nullptr;
    if (pattern.isPair)
        pattern.differenceBins = request.differenceBins.value_or(Bins());
    return pattern;
}

class ScanPass {
public:
    ScanPass(Pipeline& pipeline, const ScanRequest& request, Residents::Copies copies)
        : m_pipeline(pipeline), m_request(request), m_copies(std::move(copies)), m_pattern(patternOf(request)),
          m_pieces(request.box, pipeline.options().chunkElements * (m_copies[0] ? 16 : 1)), m_grid(emptyGrid(request)),
          m_buckets(m_grid.rows * m_grid.columns),
          m_sampleCount(request.sampleCount > 0 ? divideUp(request.box.count(), request.sampleStride()) : 0),
          m_segmentsInPiece(divideUp(m_pieces[0].count(), segmentCells)),
          m_stats{Partials<StatsPartial>(pipeline), Partials<StatsPartial>(pipeline), Partials<StatsPartial>(pipeline)},
          m_samples(request.channelCount() * m_sampleCount, pipeline.stream()),
          m_segmentWorst(request.worstCount > 0 ? m_pieces.count() * m_segmentsInPiece : 0, pipeline.stream()),
          m_extremes(request.channelCount() * 2 * m_buckets, pipeline.stream()),
          m_lit(request.brush ? m_buckets : 0, pipeline.stream()), m_bins(m_pattern.slots(), pipeline.stream()),
          m_brushedAndUntame(2, pipeline.stream()) {}

    std::optional<ScanResult> run(const Control& control) {
        m_pipeline.run(m_pieces.count(), control,
                       [this](Slot& slot, Index index) { launchScan(slot.queue, describe(slot, index)); });
        const std::vector<Counter> brushedAndUntame = m_brushedAndUntame.read();
        ScanResult raw{.brushed = static_cast<Index>(brushedAndUntame[0])};
        for (std::size_t channel = 0; channel < m_request.channelCount(); ++channel) {
            const StatsPartial stats = m_request.wantsStats ? m_stats[channel].total() : StatsPartial();
            if (!stats.isTame() || brushedAndUntame[1] != 0)
                return std::nullopt;
            raw.stats[channel] = stats.stats();
            raw.samples[channel] = m_samples.read(channel * m_sampleCount, m_sampleCount);
            std::erase_if(raw.samples[channel], [](double value) { return !std::isfinite(value); });
            readExtremes(channel);
        }
        const std::vector<Counter> bins = m_bins.read();
        (m_request.target ? raw.density : raw.histograms[Baseline])
            .assign(bins.begin(), bins.begin() + m_pattern.valueSlots());
        raw.histograms[Difference].assign(bins.begin() + m_pattern.valueSlots(), bins.end());
        m_grid.lit = m_lit.read();
        return finish(raw, control);
    }

private:
    ScanPiece describe(Slot& slot, Index index) const {
        const Box box = m_pieces[index];
        ScanPiece piece = m_pattern;
        piece.count = static_cast<unsigned>(box.count());
        piece.x = valuesOf(slot, 0, *m_request.baseline, box);
        if (m_request.target)
            piece.y = valuesOf(slot, 1, *m_request.target, box);
        const Index firstBucket = describeAxes(box, piece);
        const Index before = cellsBefore(box, m_request.box);
        piece.samplePhase = static_cast<unsigned>(before % piece.sampleStride);
        for (std::size_t channel = 0; channel < m_request.channelCount(); ++channel) {
            piece.stats[channel] = m_request.wantsStats ? m_stats[channel].of(slot) : nullptr;
            piece.samples[channel] = m_samples.from(channel * m_sampleCount + before / piece.sampleStride);
            piece.extremes[channel] = m_extremes.from(2 * (channel * m_buckets + firstBucket));
        }
        piece.segmentWorst = m_segmentWorst.from(index * m_segmentsInPiece);
        piece.lit = m_lit.from(firstBucket);
        piece.brushed = m_request.brush ? m_brushedAndUntame.from(0) : nullptr;
        piece.bins = m_bins.data();
        piece.untame = m_request.target && isInteger(piece.x.type) && isInteger(piece.y.type)
                           ? m_brushedAndUntame.from(1)
                           : nullptr;
        return piece;
    }

    DeviceValues valuesOf(Slot& slot, std::size_t side, const Tensor& tensor, const Box& box) const {
        if (!m_copies[side])
            return m_pipeline.upload(slot, side, tensor, box);
        return {m_copies[side]->data() + flatIndexOf(box.start, tensor.shape()) * sizeOf(tensor.type()), tensor.type()};
    }

    /// Returns the bucket of the piece's first cell.
    Index describeAxes(const Box& box, ScanPiece& piece) const {
        const Shape strides = rowMajorStrides(m_copies[0] ? m_request.baseline->shape() : box.extent);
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

    void readExtremes(std::size_t channel) {
        const std::vector<Counter> keys = m_extremes.read(2 * channel * m_buckets, 2 * m_buckets);
        for (std::size_t i = 0; i < keys.size(); i += 2)
            m_grid.extremes[channel].push_back({keys[i] == 0 ? infinity : numberOf(~keys[i]),
                                                keys[i + 1] == nanKey ? std::nan("") : numberOf(keys[i + 1])});
    }

    /// The k worst cells lie in the k worst segments, which the host looks through.
    std::vector<RankedCell> worstCells(const Kernels& kernels, const Control& control) const {
        std::vector<RankedCell> segments;
        for (Index segment = 0; const double badness : m_segmentWorst.read()) {
            if (badness > 0)
                segments.push_back({segment, badness});
            ++segment;
        }
        keepWorst(segments, m_request.worstCount);
        const ScanRequest request{m_request.baseline,  m_request.target, m_request.box, m_request.difference, false, 0,
                                  m_request.worstCount};
        Scanner scanner(kernels, request);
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

    ScanResult finish(ScanResult& raw, const Control& control) {
        const Kernels plain;
        raw.worst = worstCells(plain, control);
        ScanRequest unpooled = m_request;
        unpooled.pooling.reset();
        Scanner scanner(plain, unpooled);
        scanner.merge(raw);
        ScanResult result = scanner.finish();
        result.grid = std::move(m_grid);
        return result;
    }

    Pipeline& m_pipeline;
    const ScanRequest& m_request;
    Residents::Copies m_copies;
    ScanPiece m_pattern;
    Tiling m_pieces;
    PooledGrid m_grid;
    Index m_buckets;
    Index m_sampleCount;
    Index m_segmentsInPiece;
    std::array<Partials<StatsPartial>, 3> m_stats;
    DeviceArray<double> m_samples;
    DeviceArray<double> m_segmentWorst;
    DeviceArray<Counter> m_extremes;
    DeviceArray<std::uint8_t> m_lit;
    DeviceArray<Counter> m_bins;
    DeviceArray<Counter> m_brushedAndUntame;
};

} // namespace

std::optional<ScanResult> scanOnGpu(Pipeline& pipeline, Residents& residents, const ScanRequest& request,
                                    const Control& control) {
    const Pooling pooling = request.pooling.value_or(Pooling());
    const bool fitsTheKernel =
        !request.omission.isActive() && squeezed(request.box.extent).size() <= mostScanAxes &&
        std::max({pooling.rowsPerBucket, pooling.columnsPerBucket, request.sampleStride()}) < Index{1} << 31;
    if (request.box.count() == 0 || !fitsTheKernel)
        return std::nullopt;
    // A thin slice of a huge tensor is not worth sending all of it for.
    const bool isMuchOfIt = request.box.count() >= request.baseline->count() / 16;
    return ScanPass(pipeline, request,
                    residents.hold({request.baseline, request.target}, isMuchOfIt, pipeline, control.part(0, 0.8)))
        .run(control.part(0.8, 1));
}

} // namespace ts::gpu
