#pragma once

// What the detectors sum.
#include <algorithm>
#include <cmath>

namespace ts {

/// What fitting a line to pairs of a baseline x and a target y takes. The sums are of d = y - x and not of y, so that a
/// small error does not cancel.
struct LineSums {
    double n = 0, x = 0, d = 0, xx = 0, xd = 0, dd = 0;

    void add(double baseline, double target) {
        const double gap = target - baseline;
        *this += {1, baseline, gap, baseline * baseline, baseline * gap, gap * gap};
    }
    void operator+=(const LineSums& more) {
        *this = {n + more.n, x + more.x, d + more.d, xx + more.xx, xd + more.xd, dd + more.dd};
    }
};

/// Of some pairs where a side is not 0: the sums of x² + y², and of d².
struct Energy {
    double count = 0;
    double values = 0;
    double differences = 0;

    void add(double x, double y) { *this += {1, x * x + y * y, (y - x) * (y - x)}; }
    void operator+=(const Energy& more) {
        *this = {count + more.count, values + more.values, differences + more.differences};
    }
    /// The relative RMS error.
    double error() const { return values > 0 ? std::sqrt(2 * differences / values) : 0; }
};

/// Of some relative errors: how many are above a threshold, how many there are, and their sum.
struct Tally {
    double wrong = 0;
    double live = 0;
    double sum = 0;

    /// A negative one stands for none.
    void add(double error, double threshold) {
        *this += {error > threshold ? 1.0 : 0.0, error >= 0 ? 1.0 : 0.0, std::max(error, 0.0)};
    }
    void operator+=(const Tally& more) { *this = {wrong + more.wrong, live + more.live, sum + more.sum}; }
};

/// The Tally of each of some neighbouring columns, as an array for each member.
struct Tallies {
    double* wrong;
    double* live;
    double* sum;
};

} // namespace ts
