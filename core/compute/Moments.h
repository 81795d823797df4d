#pragma once

#include "core/compute/Portable.h"

namespace ts {

/// The mean of some values, and the sums of the powers of their distances from it.
template <class Real> struct Moments {
    Real count = 0;
    Real mean = 0;
    Real m2 = 0;
    Real m3 = 0;
    Real m4 = 0;

    /// From the sums of the first four powers of the distances from a pivot, which must lie among the values or the
    /// result cancels.
    TS_PORTABLE static Moments about(Real pivot, Real count, Real s1, Real s2, Real s3, Real s4) {
        if (count == 0)
            return {};
        const Real shift = s1 / count;
        return {count, pivot + shift, s2 - shift * s1, s3 - shift * (3 * s2 - 2 * shift * s1),
                s4 - shift * (4 * s3 - shift * (6 * s2 - 3 * shift * s1))};
    }

    /// Pébay's update.
    TS_PORTABLE void merge(const Moments& other) {
        if (other.count == 0)
            return;
        const Real a = count / (count + other.count);
        const Real b = other.count / (count + other.count);
        const Real gap = other.mean - mean;
        const Real between = gap * gap * count * b;
        m4 += other.m4 + between * gap * gap * (a * a - a * b + b * b) +
              6 * gap * gap * (a * a * other.m2 + b * b * m2) + 4 * gap * (a * other.m3 - b * m3);
        m3 += other.m3 + between * gap * (a - b) + 3 * gap * (a * other.m2 - b * m2);
        m2 += other.m2 + between;
        mean += gap * b;
        count += other.count;
    }

    Real sumOfSquares() const { return m2 + count * mean * mean; }

    template <class Other> Moments<Other> as() const { return {count, mean, m2, m3, m4}; }
};

} // namespace ts
