#pragma once

#include "gpu/kernels/Common.cuh"
#include "gpu/kernels/Statistics.h"

namespace ts::gpu {

/// The statistics of one thread's values.
class StatsGatherer {
public:
    __device__ void add(double value) {
        if (!std::isfinite(value)) {
            m_nan += std::isnan(value) ? 1 : 0;
            m_positiveInf += value > 0 ? 1 : 0;
            m_negativeInf += value < 0 ? 1 : 0;
            return;
        }
        m_sums.add(value);
        m_low = fmin(m_low, value);
        m_high = fmax(m_high, value);
        m_magnitudes += fabs(value);
        if (value == 0)
            ++m_zeros;
        else
            m_least = fmin(m_least, fabs(value));
    }

    __device__ StatsPartial partial() const {
        return {m_sums.spread(), m_low, m_high, m_least, m_magnitudes, m_nan, m_positiveInf, m_negativeInf, m_zeros};
    }

private:
    PowerSums<false> m_sums;
    double m_low = infinity;
    double m_high = -infinity;
    double m_least = infinity;
    double m_magnitudes = 0;
    unsigned m_nan = 0;
    unsigned m_positiveInf = 0;
    unsigned m_negativeInf = 0;
    unsigned m_zeros = 0;
};

} // namespace ts::gpu
