#include "core/compute/Scanner.h"

#include "core/compute/Chunks.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace ts {
namespace {

constexpr Index blockElements = Index{1} << 14;

Shape inOrder(const Shape& extent, const std::vector<std::size_t>& order) {
    Shape result;
    for (const std::size_t axis : order)
        result.push_back(extent[axis]);
    return result;
}

/// The values of a row-major block with its axes in `order`.
Values reordered(Values values, const Shape& extent, const std::vector<std::size_t>& order, ChunkBuffer& buffer) {
    std::vector<std::size_t> moving = order;
    std::erase_if(moving, [&](std::size_t axis) { return extent[axis] == 1; });
    if (std::ranges::is_sorted(moving))
        return values;
    const Shape newExtent = inOrder(extent, order);
    std::byte* out = buffer.reserve(values.type, countOf(extent));
    copyStrided(values.data, inOrder(rowMajorStrides(extent), order), out, rowMajorStrides(newExtent), newExtent,
                sizeOf(values.type));
    return {out, values.type, values.count};
}

bool tooLongForDouble(DType x, DType y) {
    return isInteger(x) && isInteger(y) && (sizeOf(x) == 8 || sizeOf(y) == 8);
}

void addTo(std::vector<Index>& total, const std::vector<Index>& part) {
    total.resize(std::max(total.size(), part.size()));
    std::ranges::transform(part, total, total.begin(), std::plus());
}

} // namespace

Scanner::Scanner(const Kernels& kernels, const ScanRequest& request)
    : m_kernels(kernels), m_request(request), m_order(request.box.extent.size()),
      m_sampleStride(request.sampleStride()) {
    std::iota(m_order.begin(), m_order.end(), 0);
    if (request.pooling)
        m_order = m_pooler.emplace(kernels, request).axisOrder();
}

ScanResult Scanner::scanPiece(const Box& piece, const Control& control) {
    thread_local std::array<ChunkBuffer, 2> buffers;
    ScanResult part;
    std::optional<Pooler::Worker> folder;
    if (m_pooler)
        folder.emplace(*m_pooler);
    const std::size_t ranked = m_request.channelCount() - 1;
    const Tiling reads(piece, readElements(*m_request.baseline, m_request.target.get()));
    for (Index read = 0; read < reads.count(); ++read) {
        control.check();
        const Box box = reads[read];
        const Values x = buffers[0].read(*m_request.baseline, box);
        const Values y = m_request.target ? buffers[1].read(*m_request.target, box) : x;
        const Tiling blocks(box, blockElements);
        std::size_t offset = 0;
        for (Index index = 0; index < blocks.count(); ++index) {
            const Box block = blocks[index];
            const std::size_t count = block.count();
            const BlockValues values = prepare(block, x.part(offset, count), y.part(offset, count), part);
            offset += count;
            for (std::size_t channel = 0; channel < m_request.channelCount(); ++channel) {
                const bool ranks = channel == ranked && m_request.worstCount > 0;
                if (!m_request.wantsStats && !ranks)
                    continue;
                Stats stats;
                m_kernels.addStats({values[channel], count}, stats);
                if (m_request.wantsStats)
                    part.stats[channel].merge(stats);
                if (ranks)
                    addWorst(block, values[channel], stats, part);
            }
            addSamples(block, values, part);
            addBins(count, values, part);
            if (folder)
                folder->add(block, values);
        }
    }
    if (folder)
        folder->flush();
    return part;
}

BlockValues Scanner::prepare(const Box& block, Values x, Values y, ScanResult& part) const {
    thread_local std::array<ChunkBuffer, 2> turned;
    thread_local std::array<ChunkBuffer, 4> buffers;
    std::array<double*, 4> wide{};
    const auto use = [&](std::size_t layer) {
        return wide[layer] = reinterpret_cast<double*>(buffers[layer].reserve(DType::F64, blockElements));
    };
    x = reordered(x, block.extent, m_order, turned[0]);
    m_kernels.widen(x, use(Baseline));
    if (m_request.target) {
        y = reordered(y, block.extent, m_order, turned[1]);
        m_kernels.widen(y, use(Target));
        m_kernels.subtract(m_request.difference, wide[Baseline], wide[Target], x.count, use(Difference));
        if (tooLongForDouble(x.type, y.type))
            for (std::size_t i = 0; i < x.count; ++i)
                if (std::max(std::abs(wide[Baseline][i]), std::abs(wide[Target][i])) >= 0x1p53)
                    wide[Difference][i] = static_cast<double>(m_request.difference(valueAt(x, i), valueAt(y, i)));
    }
    if (m_request.omission.isActive())
        blankOut(block, wide, part);
    if (m_request.brush)
        part.brushed += m_kernels.match(*m_request.brush, wide[Baseline], wide[m_request.target ? Target : Baseline],
                                        wide[m_request.target ? Difference : Baseline], x.count, use(3));
    return {wide[0], wide[1], wide[2], wide[3]};
}

void Scanner::blankOut(const Box& block, const std::array<double*, 4>& values, ScanResult& part) const {
    const Omission& omission = m_request.omission;
    std::vector<Gap> known;
    forEachRunOfBox(m_request.baseline->shape(), block, [&](Index first, Index count) {
        omission.forEachRun(first, count,
                            [&](Gap gap, Index, Index length) { known.insert(known.end(), length, gap); });
    });
    thread_local ChunkBuffer turned;
    const Values gaps = reordered({reinterpret_cast<const std::byte*>(known.data()), DType::U8, known.size()},
                                  block.extent, m_order, turned);
    // The stats will count each of these as a NaN, which is taken back here.
    const auto replace = [&](Channel channel, std::size_t i, double value, Index Stats::* count) {
        if (!values[channel])
            return;
        values[channel][i] = value;
        part.stats[channel].*count += m_request.wantsStats ? 1 : 0;
        part.stats[channel].nan -= m_request.wantsStats ? 1 : 0;
    };
    const auto blank = std::bit_cast<double>(blankBits);
    for (std::size_t i = 0; i < gaps.count; ++i) {
        auto gap = static_cast<Gap>(gaps.data[i]);
        const double x = values[Baseline][i];
        const double y = values[m_request.target ? Target : Baseline][i];
        if (isBlank(x) || isBlank(y)) // as the heatmaps of a saved result hold them
            gap = !isBlank(y) ? Gap::InBaseline : !isBlank(x) ? Gap::InTarget : Gap::InBoth;
        else if (gap == Gap::None)
            gap = maskGapOf(x, y, omission.maskBelow);
        if (isInBaseline(gap))
            replace(Baseline, i, blank, &Stats::leftOut);
        if (isInTarget(gap))
            replace(Target, i, blank, &Stats::leftOut);
        if (isInBaseline(gap) && isInTarget(gap))
            replace(Difference, i, blank, &Stats::leftOut);
        else if (gap != Gap::None)
            replace(Difference, i, std::nan(""), &Stats::leftOutOnOneSide);
    }
}

void Scanner::addSamples(const Box& block, const BlockValues& values, ScanResult& part) const {
    if (m_request.sampleCount == 0)
        return;
    const Index before = cellsBefore(block, m_request.box);
    const Index count = block.count();
    for (std::size_t channel = 0; channel < m_request.channelCount(); ++channel)
        for (Index i = (m_sampleStride - before % m_sampleStride) % m_sampleStride; i < count; i += m_sampleStride)
            if (std::isfinite(values[channel][i]))
                part.samples[channel].push_back(values[channel][i]);
}

void Scanner::addWorst(const Box& block, const double* values, const Stats& stats, ScanResult& part) const {
    const double worstHere = stats.nonFinite() > 0 ? infinity : stats.largestMagnitude();
    const bool full = part.worst.size() == m_request.worstCount;
    const double toBeat = full ? part.worst.back().badness : 0;
    if (worstHere <= toBeat)
        return;
    const bool isWorstKnown = !m_request.omission.isActive(); // a blank counts among the NaNs
    const double least = m_request.worstCount == 1 && isWorstKnown ? worstHere : std::nextafter(toBeat, infinity);
    // Only the block's own best are given a position, which costs a division an axis.
    std::vector<RankedCell> found;
    for (Index i = 0, count = block.count(); i < count; ++i)
        if (!(std::abs(values[i]) < least) && !isBlank(values[i]))
            found.push_back({i, std::isnan(values[i]) ? infinity : std::abs(values[i])});
    if (std::ranges::is_sorted(m_order))
        keepWorst(found, m_request.worstCount);
    const Shape extent = inOrder(block.extent, m_order);
    for (const RankedCell& cell : found) {
        const Coordinate inBlock = coordinateOf(cell.position, extent);
        Coordinate coordinate = block.start;
        for (std::size_t place = 0; place < m_order.size(); ++place)
            coordinate[m_order[place]] += inBlock[place];
        part.worst.push_back({flatIndexOf(coordinate, m_request.baseline->shape()), cell.badness});
    }
    keepWorst(part.worst, m_request.worstCount);
}

void Scanner::addBins(std::size_t count, const BlockValues& values, ScanResult& part) const {
    thread_local std::array<std::vector<std::int32_t>, 2> slots;
    const auto findSlots = [&](const Bins& bins, Channel channel, std::vector<std::int32_t>& out) {
        out.resize(blockElements);
        m_kernels.findSlots(bins, {values[channel], count}, out.data());
        return out.data();
    };
    const auto addHistogram = [&](const Bins& bins, Channel channel) {
        const std::int32_t* slot = findSlots(bins, channel, slots[0]);
        part.histograms[channel].resize(bins.count + 1);
        Index* counts = part.histograms[channel].data();
        for (std::size_t i = 0; i < count; ++i)
            ++counts[slot[i]];
    };
    if (m_request.valueBins && !m_request.target)
        addHistogram(*m_request.valueBins, Baseline);
    if (m_request.differenceBins && m_request.target)
        addHistogram(*m_request.differenceBins, Difference);
    if (m_request.valueBins && m_request.target) {
        const std::int32_t* column = findSlots(*m_request.valueBins, Baseline, slots[0]);
        const std::int32_t* row = findSlots(*m_request.valueBins, Target, slots[1]);
        const int side = m_request.valueBins->count + 1;
        part.density.resize(static_cast<std::size_t>(side) * side);
        Index* counts = part.density.data();
        for (std::size_t i = 0; i < count; ++i)
            ++counts[row[i] * side + column[i]];
    }
}

void Scanner::merge(const ScanResult& part) {
    for (const Channel channel : allChannels) {
        m_total.stats[channel].merge(part.stats[channel]);
        std::ranges::copy(part.samples[channel], std::back_inserter(m_total.samples[channel]));
        addTo(m_total.histograms[channel], part.histograms[channel]);
    }
    addTo(m_total.density, part.density);
    m_total.brushed += part.brushed;
    std::ranges::copy(part.worst, std::back_inserter(m_total.worst));
    keepWorst(m_total.worst, m_request.worstCount);
}

ScanResult Scanner::finish() {
    if (m_pooler)
        m_total.grid = m_pooler->take();
    if (m_request.differenceBins && m_request.target)
        m_total.histograms[Difference].resize(m_request.differenceBins->count);
    if (!m_request.valueBins)
        return std::move(m_total);
    const Index bins = m_request.valueBins->count;
    if (m_request.target) {
        // The two histograms of values are the margins of the joint one.
        std::vector<Index> joint = std::exchange(m_total.density, {});
        joint.resize((bins + 1) * (bins + 1));
        m_total.histograms[Baseline].resize(bins + 1);
        m_total.histograms[Target].resize(bins + 1);
        for (Index row = 0; row <= bins; ++row) {
            for (Index column = 0; column <= bins; ++column) {
                const Index count = joint[row * (bins + 1) + column];
                m_total.histograms[Baseline][column] += count;
                m_total.histograms[Target][row] += count;
                if (row < bins && column < bins)
                    m_total.density.push_back(count);
            }
        }
        m_total.histograms[Target].resize(bins);
    }
    m_total.histograms[Baseline].resize(bins);
    return std::move(m_total);
}

} // namespace ts
