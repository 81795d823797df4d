// Rotating rows in the cache, and the figures of both sides while they are there.
// Compiled once for each vector target, so the guard toggles and there is no #pragma once.
#if defined(TS_ROTATION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TS_ROTATION_INL_H
#undef TS_ROTATION_INL_H
#else
#define TS_ROTATION_INL_H
#endif

#include "core/compute/Chunks.h"
#include "core/cpu/Butterfly-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ts::HWY_NAMESPACE {

/// A vector of T from elements of S, which may be narrower.
template <class D, class S> HWY_INLINE hn::Vec<D> loadAs(D d, const S* from) {
    if constexpr (sizeof(S) == sizeof(hn::TFromD<D>))
        return hn::LoadU(d, from);
    else
        return hn::PromoteTo(d, hn::LoadU(hn::Rebind<S, D>(), from));
}

/// Rotates a few rows at a time in buffers of the thread's own, each with room for a vector past its end.
template <class T> class RowRotator {
public:
    explicit RowRotator(const Rotation& rotation) : m_rotation(rotation) {
        if (rotation.family > 1)
            m_mixer.emplace(rotation);
    }

    /// Calls `visit(side, values, count)` for each group of rows: with 0 before it is rotated in place, and with 1
    /// after.
    template <class Visit> void forEachGroup(Values rows, Index& nonFinite, Visit visit) const {
        const std::size_t step = std::max<Index>(4096 / m_rotation.dim, 1) * m_rotation.dim;
        const Index room = step / m_rotation.block * m_rotation.padded + 16;
        thread_local std::array<ChunkBuffer, 2> buffers;
        const auto reserve = [&](std::size_t which) {
            return reinterpret_cast<T*>(buffers[which].reserve(m_rotation.resultType(), room));
        };
        T* const work = reserve(0);
        T* const spare = m_mixer ? reserve(1) : nullptr;
        for (std::size_t first = 0; first < rows.count; first += step) {
            const std::size_t count = std::min(step, rows.count - first);
            convert(rows.part(first, count), work);
            nonFinite += zeroNonFinite(work, count);
            visit(0, work, count);
            visit(1, rotate(count, work, spare), count);
        }
        if (room > pieceElements) // a thread should not keep the memory of one giant row
            buffers = {};
    }

private:
    using D = hn::ScalableTag<T>;

    static Index zeroNonFinite(T* values, std::size_t count) {
        const D d;
        hn::StoreU(hn::Zero(d), d, values + count);
        Index found = 0;
        for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
            const auto value = hn::Load(d, values + i);
            const auto finite = hn::Lt(hn::Abs(value), hn::Set(d, std::numeric_limits<T>::infinity()));
            if (HWY_UNLIKELY(!hn::AllTrue(d, finite))) {
                found += hn::Lanes(d) - hn::CountTrue(d, finite);
                hn::Store(hn::IfThenElseZero(finite, value), d, values + i);
            }
        }
        return found;
    }

    void multiply(T* values, std::size_t count, T factor, bool withSigns) const {
        const D d;
        const float* signs = withSigns && m_rotation.seed ? m_rotation.signs.data() : nullptr;
        const std::size_t length = signs ? m_rotation.dim : count;
        for (std::size_t start = 0; start < count; start += length) {
            std::size_t i = 0;
            for (; i + hn::Lanes(d) <= length; i += hn::Lanes(d)) {
                const auto scaled = hn::Mul(hn::LoadU(d, values + start + i), hn::Set(d, factor));
                hn::StoreU(signs ? hn::Mul(scaled, loadAs(d, signs + i)) : scaled, d, values + start + i);
            }
            for (; i < length; ++i)
                values[start + i] = values[start + i] * factor * (signs ? signs[i] : 1);
        }
    }

    const T* rotate(std::size_t count, T* work, T* spare) const {
        const std::size_t block = m_rotation.block;
        const std::size_t padded = m_rotation.padded;
        const std::size_t blocks = count / block;
        multiply(work, count, static_cast<T>(m_rotation.factor()), !m_rotation.inverse);
        for (std::size_t i = blocks; padded != block && i-- > 0;) {
            std::memmove(work + i * padded, work + i * block, block * sizeof(T));
            std::fill_n(work + i * padded + block, padded - block, T{0});
        }
        butterfly(work, blocks * padded, m_rotation.runLength());
        if (m_mixer) {
            (*m_mixer)(work, spare, blocks* padded);
            std::swap(work, spare);
        }
        for (std::size_t i = 1; i < blocks && padded != block; ++i)
            std::memmove(work + i * block, work + i * padded, block * sizeof(T));
        if (m_rotation.inverse && m_rotation.seed)
            multiply(work, count, 1, true);
        return work;
    }

    const Rotation& m_rotation;
    std::optional<RunMixer<T>> m_mixer;
};

/// Raises each channel's maximum by one row, and returns the row's own.
template <class T> double raiseChannels(const T* HWY_RESTRICT row, std::size_t dim, double* HWY_RESTRICT channelMax) {
    const Doubles d;
    auto largest = hn::Zero(d);
    std::size_t i = 0;
    for (; i + hn::Lanes(d) <= dim; i += hn::Lanes(d)) {
        const auto magnitude = hn::Abs(loadAs(d, row + i));
        largest = hn::Max(largest, magnitude);
        hn::StoreU(hn::Max(magnitude, hn::LoadU(d, channelMax + i)), d, channelMax + i);
    }
    double result = laneMax(d, largest);
    for (; i < dim; ++i) {
        result = std::max<double>(result, std::abs(row[i]));
        channelMax[i] = std::max<double>(channelMax[i], std::abs(row[i]));
    }
    return result;
}

/// `unit` is a power of two that brings the values near 1, so that their fourth powers fit a double.
template <class T> Moments<Wide> momentsOf(const T* HWY_RESTRICT values, std::size_t count, double unit) {
    const Doubles d;
    // Any one of n values lies within √n deviations of the mean, so about it the sums lose no more than n times ε.
    const double pivot = values[0] * unit;
    std::array sums{hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
        auto gap = hn::MulSub(loadAs(d, values + i), hn::Set(d, unit), hn::Set(d, pivot));
        if (HWY_UNLIKELY(i + hn::Lanes(d) > count))
            gap = hn::IfThenElseZero(hn::FirstN(d, count - i), gap);
        const auto square = hn::Mul(gap, gap);
        sums = {hn::Add(sums[0], gap), hn::Add(sums[1], square), hn::MulAdd(square, gap, sums[2]),
                hn::MulAdd(square, square, sums[3])};
    }
    const Wide back = 1 / static_cast<Wide>(unit);
    return Moments<Wide>::about(values[0], count, laneSum(d, sums[0]) * back, laneSum(d, sums[1]) * back * back,
                                laneSum(d, sums[2]) * back * back * back,
                                laneSum(d, sums[3]) * back * back * back * back);
}

inline double unitFor(double largest) {
    return std::ldexp(1.0, -std::clamp(std::ilogb(largest), -1000, 1000));
}

template <class T> HWY_INLINE hn::Vec<Doubles> loadMagnitudes(const T* values, std::size_t available) {
    const Doubles d;
    const auto magnitudes = hn::Abs(loadAs(d, values));
    return available < hn::Lanes(d) ? hn::IfThenElseZero(hn::FirstN(d, available), magnitudes) : magnitudes;
}

/// The sum of the squares of Quantiser::errorOf over a row.
template <class T>
Wide quantError(const T* row, std::size_t dim, const Quantiser& quantiser, double rowMax, double tensorMax) {
    const Doubles d;
    const FloatFormat format = quantiser.elements;
    const auto leastPower = hn::Set(d, std::ldexp(1.0, format.minExponent));
    const auto toLastBit = hn::Set(d, std::ldexp(1.0, 52 - format.mantissaBits));
    const double unit = unitFor(rowMax);
    const std::size_t size = quantiser.group == Quantiser::wholeTensor ? dim : quantiser.group;
    auto squares = hn::Zero(d);
    for (std::size_t first = 0; first < dim; first += size) {
        const std::size_t end = std::min(first + size, dim);
        auto largest = hn::Set(d, size >= dim ? rowMax : 0);
        for (std::size_t i = first; i < end && size < dim; i += hn::Lanes(d))
            largest = hn::Max(largest, loadMagnitudes(row + i, end - i));
        const double scale = quantiser.scaleFor(laneMax(d, largest), tensorMax);
        const auto divisor = hn::Set(d, scale == 0 ? 1 : scale);
        for (std::size_t i = first; i < end; i += hn::Lanes(d)) {
            const auto magnitude = loadMagnitudes(row + i, end - i);
            const auto ratio = hn::Min(hn::Div(magnitude, divisor), hn::Set(d, format.largest));
            // Adding a number whose last bit is the format's step rounds to that step, ties to even.
            const auto shift = hn::Mul(hn::Max(hn::And(ratio, hn::Set(d, infinity)), leastPower), toLastBit);
            const auto restored = hn::Mul(hn::Sub(hn::Add(ratio, shift), shift), hn::Set(d, scale));
            const auto error = hn::Mul(hn::Sub(magnitude, restored), hn::Set(d, unit));
            squares = hn::MulAdd(error, error, squares);
        }
    }
    return laneSum(d, squares) / (static_cast<Wide>(unit) * unit);
}

template <class T>
void addSide(const T* values, std::size_t count, const RotationQuery& query, std::size_t which, RotationSums& sums) {
    constexpr std::size_t momentBlock = 4096;
    RotationSums::Side& side = sums.sides[which];
    const std::size_t dim = side.channelMax.size();
    double largest = 0;
    for (std::size_t first = 0; first < count; first += dim) {
        const double rowMax = raiseChannels(values + first, dim, side.channelMax.data());
        largest = std::max(largest, rowMax);
        if (query.quantiser)
            side.quantError += quantError(values + first, dim, *query.quantiser, rowMax, query.tensorMax[which]);
    }
    for (std::size_t first = 0; first < count; first += momentBlock)
        side.moments.merge(momentsOf(values + first, std::min(momentBlock, count - first), unitFor(largest)));
}

template <class T>
void addRotatedRows(const Rotation& rotation, const RotationQuery& query, Values rows, RotationSums& sums) {
    RowRotator<T>(rotation).forEachGroup(
        rows, sums.nonFinite,
        [&](std::size_t side, const T* values, std::size_t count) { addSide(values, count, query, side, sums); });
}

template <class T> void writeRotatedRows(const Rotation& rotation, Values rows, T* out) {
    Index nonFinite = 0;
    RowRotator<T>(rotation).forEachGroup(rows, nonFinite, [&](std::size_t side, const T* values, std::size_t count) {
        if (side == 1)
            out = std::copy_n(values, count, out);
    });
}

} // namespace ts::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
