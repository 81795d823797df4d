// The fused diff: every sum, the tolerance, the ULPs and the histogram of a block in one loop.
// Compiled once for each vector target, so the guard toggles and there is no #pragma once.
#if defined(TS_DIFF_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TS_DIFF_INL_H
#undef TS_DIFF_INL_H
#else
#define TS_DIFF_INL_H
#endif

#include "core/compute/Kernels.h"
#include "core/cpu/Convert-inl.h"
#include "core/cpu/Ulps-inl.h"

#include <utility>

HWY_BEFORE_NAMESPACE();
namespace ts::HWY_NAMESPACE {

/// Sums short blocks in T, float or double, and adds them to wide totals. A block whose squares overflow or underflow T
/// is redone in the next wider type.
template <class T> class DiffPass {
public:
    DiffPass(const DiffSettings& settings, DiffSums& sums) : m_settings(settings), m_sums(sums) {}

    void add(Values x, Values y, Index first) {
        const std::size_t block = std::min(largestBlock, 512 * hn::Lanes(D()));
        for (std::size_t start = 0; start < x.count; start += block) {
            const std::size_t count = std::min(block, x.count - start);
            const Index position = first + static_cast<Index>(start);
            if (addBlock(x.part(start, count), y.part(start, count), position))
                continue;
            if constexpr (sizeof(T) == sizeof(float))
                DiffPass<double>(m_settings, m_sums).add(x.part(start, count), y.part(start, count), position);
            else
                Kernels().addDiff(x.part(start, count), y.part(start, count), position, m_settings, m_sums);
        }
        flushBins();
    }

private:
    using D = hn::ScalableTag<T>;
    using Bits = hwy::MakeUnsigned<T>;
    using Rounding = typename Ordinals<T>::Rounding;
    using Limits = std::numeric_limits<T>;
    static constexpr std::size_t largestBlock = 8192 / sizeof(T);
    static constexpr std::size_t lanes = hn::MaxLanes(D());
    static constexpr int mantissaBits = Limits::digits - 1;
    static constexpr int binShift = mantissaBits - LogHistogram::mantissaBits;

    struct BlockSums {
        T xx, yy, xy, dd, d, maxD, largest;
        T leastD; ///< above zero; 0 if there is none
        Bits surelyBeyond, perhapsBeyond;
        Bits maxUlp;
    };

    /// Where the format has T's exponents, the distance of the bits is far cheaper than the steps, and nearly always
    /// tells them.
    enum class Ulps { None, Distance, Steps };

    /// A block, of which f32 and bf16 are read where they lie, and all else from m_x and m_y.
    struct Block {
        Values x;
        Values y;
        /// In whole vectors.
        std::size_t padded;
        bool isCopied = false;
    };

    template <class V, class M> static HWY_INLINE V counted(V counts, M where) {
        const hn::RebindToUnsigned<D> du;
        if constexpr (lanes * sizeof(T) == 64) // one masked instruction
            return hn::IfThenElse(hn::RebindMask(du, where), hn::Add(counts, hn::Set(du, 1)), counts);
        return hn::Sub(counts, hn::BitCast(du, hn::VecFromMask(D(), where)));
    }

    template <DType type> static HWY_INLINE auto load(const std::byte* values, std::size_t index) {
        if constexpr (type == DType::F64)
            return hn::LoadU(D(), reinterpret_cast<const T*>(values) + index);
        else
            return loadFloats<type>(D(), values, index);
    }

    template <Ulps ulps, DType xType, DType yType>
    HWY_NOINLINE BlockSums sumVectors(const std::byte* xs, const std::byte* ys, std::size_t count) {
        const D d;
        const hn::RebindToUnsigned<D> du;
        const Rounding rounding = m_rounding;
        // A count at a slightly lower and at a slightly higher tolerance shows whether rounding could change it.
        constexpr T margin = 4 * Limits::epsilon();
        const auto rtol = hn::Set(d, static_cast<T>(m_settings.rtol * (1 - margin)));
        const auto atol = hn::Set(d, static_cast<T>(m_settings.atol * (1 - margin)));
        auto xx = hn::Zero(d), yy = xx, xy = xx, dd = xx, sumD = xx, maxD = xx, largest = xx;
        auto belowLeast = hn::Set(du, ~Bits{0});
        auto maxUlp = hn::Zero(du);
        auto surelyBeyond = maxUlp;
        auto perhapsBeyond = maxUlp;
        // Counting keeps the scalar units busy and summing the vector units, so the last block is counted here.
        countPending(std::min(count, m_pending));
        std::uint32_t* const counts = binCounts();
        const std::size_t pending = std::exchange(m_pending, 0);
        for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
            if (i < pending) {
#pragma GCC unroll 16
                for (std::size_t lane = 0; lane < lanes; ++lane)
                    ++counts[m_bins[i + lane]];
            }
            const auto x = load<xType>(xs, i);
            const auto y = load<yType>(ys, i);
            const auto gap = hn::Abs(hn::Sub(y, x));
            xx = hn::MulAdd(x, x, xx);
            yy = hn::MulAdd(y, y, yy);
            xy = hn::MulAdd(x, y, xy);
            dd = hn::MulAdd(gap, gap, dd);
            sumD = hn::Add(sumD, gap);
            maxD = hn::Max(maxD, gap);
            largest = hn::Max(largest, hn::Max(hn::Abs(x), hn::Abs(y)));
            belowLeast = hn::Min(belowLeast, hn::Sub(hn::BitCast(du, gap), hn::Set(du, 1))); // zero wraps to the top
            hn::Store(hn::ShiftRight<binShift>(hn::BitCast(du, gap)), du, &m_bins[i]);
            const auto tolerance = hn::MulAdd(rtol, hn::Abs(x), atol);
            perhapsBeyond = counted(perhapsBeyond, hn::Gt(gap, tolerance));
            surelyBeyond = counted(surelyBeyond, hn::Gt(gap, hn::Mul(tolerance, hn::Set(d, 1 + 2 * margin))));
            if constexpr (ulps == Ulps::Distance)
                maxUlp = hn::Max(maxUlp, Ordinals<T>::distanceOfBits(x, y));
            if constexpr (ulps == Ulps::Steps) {
                const auto a = Ordinals<T>::ordinals(x, rounding);
                const auto b = Ordinals<T>::ordinals(y, rounding);
                maxUlp = hn::Max(maxUlp, hn::Sub(hn::BitCast(du, hn::Max(a, b)), hn::BitCast(du, hn::Min(a, b))));
            }
        }
        return {laneSum(d, xx),
                laneSum(d, yy),
                laneSum(d, xy),
                laneSum(d, dd),
                laneSum(d, sumD),
                laneMax(d, maxD),
                laneMax(d, largest),
                std::bit_cast<T>(static_cast<Bits>(laneMin(du, belowLeast) + 1)),
                laneSum(du, surelyBeyond),
                laneSum(du, perhapsBeyond),
                laneMax(du, maxUlp)};
    }

    void copy(Block& block) {
        if (std::exchange(block.isCopied, true))
            return;
        convert(block.x, m_x.data());
        convert(block.y, m_y.data());
        for (std::size_t i = block.x.count; i < block.padded; ++i)
            m_x[i] = m_y[i] = 0;
    }

    template <Ulps ulps> BlockSums sumBlockWith(Block& block) {
        const auto bytesOf = [](const auto& room) { return reinterpret_cast<const std::byte*>(room.data()); };
        if constexpr (sizeof(T) == sizeof(double)) {
            copy(block);
            return sumVectors<ulps, DType::F64, DType::F64>(bytesOf(m_x), bytesOf(m_y), block.padded);
        } else {
            if (block.padded > block.x.count)
                copy(block);
            const auto readable = [&](Values values, auto& room) {
                if (!block.isCopied && isReadInPlace(values))
                    return values;
                if (!block.isCopied)
                    convert(values, room.data());
                return Values{bytesOf(room), DType::F32};
            };
            const Values x = readable(block.x, m_x);
            const Values y = readable(block.y, m_y);
            return withFloatTypes(x.type, y.type, [&](auto xType, auto yType) HWY_ATTR {
                return sumVectors<ulps, xType.value, yType.value>(x.data, y.data, block.padded);
            });
        }
    }

    BlockSums sumBlock(Block& block) {
        if (!m_settings.ulpFormat)
            return sumBlockWith<Ulps::None>(block);
        const auto isOfFormat = [this](Values values) {
            const std::optional<FloatFormat>& format = infoOf(values.type).format;
            return format && format->mantissaBits == m_settings.ulpFormat->mantissaBits;
        };
        if (m_rounding.rebias != 0 || !(isOfFormat(block.x) || isOfFormat(block.y)))
            return sumBlockWith<Ulps::Steps>(block);
        // Only the other side is rounded, which the distance shows but for a tie, or a value beyond the format's.
        BlockSums sums = sumBlockWith<Ulps::Distance>(block);
        const Bits least = (sums.maxUlp + m_rounding.belowHalf) >> m_rounding.shift;
        const Bits most = (sums.maxUlp + m_rounding.belowHalf + m_rounding.tieBit) >> m_rounding.shift;
        sums.maxUlp = least;
        const bool isSure = most <= m_sums.maxUlp || (least == most && sums.largest <= m_rounding.largest);
        return isSure ? sums : sumBlockWith<Ulps::Steps>(block);
    }

    /// Whether a sum of squares is so small that the squares lost to underflow could matter.
    bool underflowed(T squares, const T* values, Block& block) {
        if (squares >= Limits::min() * T{0x1p26})
            return false;
        copy(block);
        const D d;
        auto largest = hn::Zero(d);
        for (std::size_t i = 0; i < block.padded; i += hn::Lanes(d))
            largest = hn::Max(largest, hn::Abs(hn::Load(d, values + i)));
        return laneMax(d, largest) > 0;
    }

    /// Counts the pairs that are masked or not finite into `found` and zeroes them. Returns the index of the first that
    /// is neither. Masks come in runs, so most vectors are all of one kind.
    std::size_t setAside(std::size_t count, Index first, DiffSums& found) {
        const D d;
        const auto limit = hn::Set(d, static_cast<T>(m_settings.omission.maskBelow));
        const auto top = hn::Set(d, Limits::infinity());
        const auto bottom = hn::Neg(top);
        auto lowX = top, lowY = top, highX = bottom, highY = bottom;
        std::size_t firstKept = count;
        for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
            const auto x = hn::Load(d, &m_x[i]);
            const auto y = hn::Load(d, &m_y[i]);
            const auto finiteX = hn::Lt(hn::Abs(x), top);
            const auto finiteY = hn::Lt(hn::Abs(y), top);
            const auto maskedX = hn::Le(x, limit);
            const auto maskedY = hn::Le(y, limit);
            if (hn::AllTrue(d, hn::AndNot(hn::Or(maskedX, maskedY), hn::And(finiteX, finiteY)))) {
                firstKept = std::min(firstKept, i);
            } else if (hn::AllTrue(d, hn::And(hn::And(maskedX, maskedY), hn::Or(finiteX, finiteY)))) {
                found.masks.onBothSides += static_cast<Index>(hn::Lanes(d));
                lowX = hn::Min(lowX, hn::IfThenElse(finiteX, x, top));
                lowY = hn::Min(lowY, hn::IfThenElse(finiteY, y, top));
                highX = hn::Max(highX, x);
                highY = hn::Max(highY, y);
                hn::Store(hn::Zero(d), d, &m_x[i]);
                hn::Store(hn::Zero(d), d, &m_y[i]);
            } else {
                for (std::size_t at = i; at < std::min(i + hn::Lanes(d), count); ++at) {
                    if (found.setsAside(m_x[at], m_y[at], first + static_cast<Index>(at),
                                        m_settings.omission.maskBelow))
                        m_x[at] = m_y[at] = 0;
                    else
                        firstKept = std::min(firstKept, at);
                }
            }
        }
        found.masks.include(0, laneMin(d, lowX), laneMax(d, highX));
        found.masks.include(1, laneMin(d, lowY), laneMax(d, highY));
        return firstKept;
    }

    /// Adds a block, or returns false and adds nothing if T is too narrow for it.
    bool addBlock(Values x, Values y, Index first) {
        const std::size_t padded = divideUp(x.count, lanes) * lanes;
        Block values{x, y, padded};

        // After a block with masks the next is likely to have some too, and summing it as it is would be wasted.
        const bool expectsMasks = m_sums.masks.count() > 0;
        BlockSums block = expectsMasks ? BlockSums() : sumBlock(values);
        std::optional<DiffSums> aside;
        std::size_t firstKept = 0;
        if (expectsMasks || !std::isfinite(block.xx + block.yy) || -block.largest <= m_settings.omission.maskBelow) {
            copy(values);
            firstKept = setAside(x.count, first, aside.emplace());
            block = sumBlock(values);
        }
        const bool tinyGaps = block.maxD > 0 && (block.leastD < Limits::min() || block.dd < Limits::min() * T{0x1p26});
        if (!std::isfinite(block.xx + block.yy + block.dd) || tinyGaps || underflowed(block.xx, m_x.data(), values) ||
            underflowed(block.yy, m_y.data(), values))
            return false;

        auto compared = static_cast<Index>(x.count);
        if (aside) {
            compared -= aside->nonFiniteEqual + aside->nonFiniteMismatch + aside->masks.count();
            m_sums.merge(*aside);
        }
        m_sums.compared += compared;
        m_sums.sumXX += block.xx;
        m_sums.sumYY += block.yy;
        m_sums.sumXY += block.xy;
        m_sums.sumDD += block.dd;
        m_sums.sumD += block.d;
        m_sums.largest = std::max<double>(m_sums.largest, block.largest);
        m_sums.maxUlp = std::max<std::uint64_t>(m_sums.maxUlp, block.maxUlp);
        // Differences that tie in float may differ in double, so each that ties for the largest is taken again.
        const bool mayHoldMaximum = block.maxD > 0 ? block.maxD >= static_cast<T>(m_sums.maxD) : m_sums.maxD < 0;
        if (mayHoldMaximum || block.surelyBeyond != block.perhapsBeyond)
            copy(values);
        m_sums.beyondTolerance += block.surelyBeyond == block.perhapsBeyond
                                      ? static_cast<Index>(block.surelyBeyond)
                                      : countBeyondTolerance(m_x.data(), m_y.data(), x.count, m_settings);
        if (block.maxD > 0) {
            if (mayHoldMaximum)
                findMaximum(block.maxD, padded, first);
            m_pending = padded;
            m_falseZeros += static_cast<Index>(padded) - compared;
            m_least = std::min(m_least, block.leastD);
            m_largest = std::max(m_largest, block.maxD);
        } else if (compared > 0) {
            if (mayHoldMaximum)
                m_sums.offerMaximum(0, m_x[firstKept], m_y[firstKept], first + static_cast<Index>(firstKept));
            m_sums.histogram.addZeros(compared);
        }
        return true;
    }

    void findMaximum(T largest, std::size_t count, Index first) {
        const D d;
        for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
            if (hn::AllFalse(d,
                             hn::Eq(hn::Abs(hn::Sub(hn::Load(d, &m_y[i]), hn::Load(d, &m_x[i]))), hn::Set(d, largest))))
                continue;
            for (std::size_t at = i; at < i + hn::Lanes(d); ++at)
                if (const double gap = std::abs(static_cast<double>(m_y[at]) - m_x[at]); gap > 0)
                    m_sums.offerMaximum(gap, m_x[at], m_y[at], first + static_cast<Index>(at));
        }
    }

    /// A count for every bin of T, all zero between calls of add().
    static std::uint32_t* binCounts() {
        thread_local std::vector<std::uint32_t> counts(std::size_t{1} << (8 * sizeof(T) - 1 - binShift));
        return counts.data();
    }

    /// Counts the bins that wait, but for the first `left`.
    void countPending(std::size_t left) {
        std::uint32_t* const counts = binCounts();
#pragma GCC unroll 8
        for (std::size_t i = left; i < m_pending; ++i)
            ++counts[m_bins[i]];
        m_pending = left;
    }

    void flushBins() {
        if (m_largest == 0)
            return;
        countPending(0);
        m_sums.histogram.addZeros(std::exchange(binCounts()[0], 0) - m_falseZeros);
        const std::span used(binCounts() + (std::bit_cast<Bits>(m_least) >> binShift),
                             binCounts() + (std::bit_cast<Bits>(m_largest) >> binShift) + 1);
        m_sums.histogram.addBins(LogHistogram::binOf(m_least), used, m_least, m_largest);
        std::fill(used.begin(), used.end(), 0);
    }

    alignas(64) std::array<T, largestBlock> m_x;
    alignas(64) std::array<T, largestBlock> m_y;
    alignas(64) std::array<Bits, largestBlock> m_bins;
    const DiffSettings& m_settings;
    DiffSums& m_sums;
    Rounding m_rounding = m_settings.ulpFormat ? Ordinals<T>::roundingTo(*m_settings.ulpFormat) : Rounding{};
    /// How many of m_bins belong to a block that was added, and are still to be counted.
    std::size_t m_pending = 0;
    /// Of the zeros among the counts, those that only pad a block or stand for positions that were set aside.
    Index m_falseZeros = 0;
    T m_least = Limits::infinity();
    T m_largest = 0;
};

} // namespace ts::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
