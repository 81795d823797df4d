#pragma once

#include "gpu/kernels/Statistics.h"
#include "gpu/kernels/TwoPart.cuh"

namespace ts::gpu {

/// The statistics of one thread's values.
template <class Real> class StatsGatherer {
public:
    using Value = TwoPart<Real>;

    __device__ void add(const Value& value) {
        if (!std::isfinite(value.nearest)) {
            m_nan += std::isnan(value.nearest) ? 1 : 0;
            m_positiveInf += value.nearest > 0 ? 1 : 0;
            m_negativeInf += value.nearest < 0 ? 1 : 0;
            return;
        }
        m_pivot = m_count++ == 0 ? value.nearest : m_pivot;
        const Value gap = value + Value{-m_pivot};
        const Value magnitude = value.magnitude();
        m_gaps = m_gaps + gap;
        m_squares = m_squares + gap.squared();
        m_magnitudes = m_magnitudes + magnitude;
        if (value < m_low)
            m_low = value;
        if (m_high < value)
            m_high = value;
        if (value.nearest == 0)
            ++m_zeros;
        else if (magnitude < m_least)
            m_least = magnitude;
    }

    __device__ StatsPartial partial() const {
        return {{m_pivot, Moments<double>::about(0, m_count, m_gaps.wide(), m_squares.wide(), 0, 0)},
                m_low.wide(),
                m_high.wide(),
                m_least.wide(),
                m_magnitudes.wide(),
                m_nan,
                m_positiveInf,
                m_negativeInf,
                m_zeros};
    }

private:
    /// The sums are of the distances from the first value.
    Real m_pivot = 0;
    Value m_gaps;
    Value m_squares;
    Value m_magnitudes;
    Value m_low{infinityOf<Real>};
    Value m_high{-infinityOf<Real>};
    Value m_least{infinityOf<Real>};
    unsigned m_count = 0;
    unsigned m_nan = 0;
    unsigned m_positiveInf = 0;
    unsigned m_negativeInf = 0;
    unsigned m_zeros = 0;
};

} // namespace ts::gpu
