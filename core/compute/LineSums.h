#pragma once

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

} // namespace ts
