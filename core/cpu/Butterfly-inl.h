// The fast Walsh-Hadamard transform of runs that lie end to end.
// Compiled once for each vector target, so the guard toggles and there is no #pragma once.
#if defined(TS_BUTTERFLY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TS_BUTTERFLY_INL_H
#undef TS_BUTTERFLY_INL_H
#else
#define TS_BUTTERFLY_INL_H
#endif

#include "core/compute/Rotation.h"
#include "core/cpu/Convert-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ts::HWY_NAMESPACE {

/// Every stage among `radix` vectors.
template <int radix, class V> HWY_INLINE void combine(std::array<V, radix>& v) {
#pragma GCC unroll 4
    for (int half = 1; half < radix; half *= 2) {
#pragma GCC unroll 16
        for (int i = 0; i < radix; ++i) {
            if ((i & half) == 0) {
                const V sum = hn::Add(v[i], v[i + half]);
                v[i + half] = hn::Sub(v[i], v[i + half]);
                v[i] = sum;
            }
        }
    }
}

/// The stages that pair lanes of one vector.
template <class T> class LaneStages {
public:
    using D = hn::ScalableTag<T>;
    static constexpr int lanes = hn::MaxLanes(D());
    static constexpr int most = std::countr_zero(unsigned{lanes});

    LaneStages() {
        for (int stage = 0; stage < most; ++stage) {
            std::array<hwy::MakeSigned<T>, lanes> partners{};
            std::array<T, lanes> signs{};
            for (int lane = 0; lane < lanes; ++lane) {
                partners[lane] = lane ^ (1 << stage);
                signs[lane] = partners[lane] > lane ? 1 : -1;
            }
            m_partners[stage] = hn::SetTableIndices(D(), partners.data());
            m_signs[stage] = hn::LoadU(D(), signs.data());
        }
    }

    HWY_INLINE hn::Vec<D> operator()(hn::Vec<D> v, int stages = most) const {
#pragma GCC unroll 4
        for (int stage = 0; stage < most; ++stage)
            if (stage < stages)
                v = hn::MulAdd(v, m_signs[stage], hn::TableLookupLanes(v, m_partners[stage]));
        return v;
    }

private:
    std::array<decltype(hn::SetTableIndices(D(), static_cast<const hwy::MakeSigned<T>*>(nullptr))), most> m_partners;
    std::array<hn::Vec<D>, most> m_signs;
};

/// One pass over `count` elements that combines `radix` vectors `stride` apart; the first pass, in which they are
/// neighbours, also does the stages within each.
template <int radix, bool first, class T>
void butterflyPass(T* HWY_RESTRICT data, std::size_t count, std::size_t stride) {
    const hn::ScalableTag<T> d;
    const LaneStages<T> withinVector;
    for (T* group = data; group < data + count; group += radix * stride) {
        for (T* at = group; at < group + stride; at += hn::Lanes(d)) {
            std::array<hn::Vec<decltype(d)>, radix> v;
#pragma GCC unroll 16
            for (int i = 0; i < radix; ++i)
                v[i] = first ? withinVector(hn::Load(d, at + i * stride)) : hn::Load(d, at + i * stride);
            combine<radix>(v);
#pragma GCC unroll 16
            for (int i = 0; i < radix; ++i)
                hn::Store(v[i], d, at + i * stride);
        }
    }
}

template <bool first, class T> void butterflyPass(std::size_t radix, T* data, std::size_t count, std::size_t stride) {
    if (radix >= 8)
        butterflyPass<8, first>(data, count, stride);
    else if (radix == 4)
        butterflyPass<4, first>(data, count, stride);
    else
        butterflyPass<2, first>(data, count, stride);
}

/// Multiplies each run of `length` elements, a power of two, by Sylvester's matrix. `data` must be aligned, with room
/// for a whole last vector.
template <class T> void butterfly(T* data, std::size_t count, std::size_t length) {
    constexpr std::size_t cached = 16'384 / sizeof(T); // half of a small L1 cache
    const hn::ScalableTag<T> d;
    const std::size_t lanes = hn::Lanes(d);
    if (length <= lanes) {
        const LaneStages<T> withinVector;
        for (std::size_t i = 0; i < count && length > 1; i += lanes)
            hn::Store(withinVector(hn::Load(d, data + i), std::countr_zero(length)), d, data + i);
        return;
    }
    for (std::size_t start = 0; start < count; start += std::max(length, cached)) {
        const std::size_t size = std::min(std::max(length, cached), count - start);
        if (length > cached) { // depth first, so that each part is finished while some cache still holds it
            const std::size_t part = std::max(length / 8, cached);
            butterfly(data + start, size, part);
            butterflyPass<false>(length / part, data + start, size, part);
            continue;
        }
        butterflyPass<true>(length / lanes, data + start, size, lanes);
        for (std::size_t stride = 8 * lanes; stride < length; stride *= 8)
            butterflyPass<false>(length / stride, data + start, size, stride);
    }
}

/// Mixes the runs of each padded block with the family's matrix.
template <class T> class RunMixer {
public:
    explicit RunMixer(const Rotation& rotation) : m_order(rotation.family), m_length(rotation.runLength()) {
        for (std::size_t i = 0; i < m_order; ++i)
            std::copy_n(&rotation.mixer[i * m_order], m_order, m_weights[i].begin());
    }

    void operator()(const T* in, T* out, std::size_t count) const {
        for (std::size_t start = 0; start < count; start += m_order * m_length)
            m_length < hn::Lanes(D()) ? mixShortRuns(in + start, out + start) : mixLongRuns(in + start, out + start);
    }

private:
    using D = hn::ScalableTag<T>;
    static constexpr std::size_t widest = 48;

    /// A vector holds neighbours in a run; four runs of the result are summed at a time.
    void mixLongRuns(const T* HWY_RESTRICT in, T* HWY_RESTRICT out) const {
        const D d;
        std::array<hn::Vec<D>, widest> column; // runs a power of two apart would evict each other from the cache
        for (std::size_t at = 0; at < m_length; at += hn::Lanes(d)) {
            for (std::size_t i = 0; i < m_order; ++i)
                column[i] = hn::Load(d, in + i * m_length + at);
            for (std::size_t k = 0; k < m_order; k += 4) {
                std::array sums{hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
                for (std::size_t i = 0; i < m_order; ++i) {
#pragma GCC unroll 4
                    for (std::size_t j = 0; j < 4; ++j)
                        sums[j] = hn::MulAdd(column[i], hn::Set(d, m_weights[i][k + j]), sums[j]);
                }
#pragma GCC unroll 4
                for (std::size_t j = 0; j < 4; ++j)
                    hn::Store(sums[j], d, out + (k + j) * m_length + at);
            }
        }
    }

    /// A vector holds one place of several runs.
    void mixShortRuns(const T* HWY_RESTRICT in, T* HWY_RESTRICT out) const {
        const D d;
        std::array<T, widest> column{};
        for (std::size_t at = 0; at < m_length; ++at) {
            for (std::size_t k = 0; k < m_order; k += hn::Lanes(d)) {
                auto sum = hn::Zero(d);
                for (std::size_t i = 0; i < m_order; ++i)
                    sum = hn::MulAdd(hn::Set(d, in[i * m_length + at]), hn::LoadU(d, &m_weights[i][k]), sum);
                hn::StoreU(sum, d, &column[k]);
            }
            for (std::size_t k = 0; k < m_order; ++k)
                out[k * m_length + at] = column[k];
        }
    }

    std::size_t m_order;
    std::size_t m_length;
    std::array<std::array<T, widest>, widest> m_weights{};
};

} // namespace ts::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
