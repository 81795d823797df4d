#pragma once

#include "core/base/Control.h"
#include "core/compute/Scan.h"

namespace ts {

/// Sums over the cells that share some indices of one axis. x is the baseline's value, y the target's and d = y - x.
struct Squares {
    double dd = 0;
    double xx = 0;
    double yy = 0;
    /// Of the cells that are finite and not left out.
    double count = 0;
    /// The cells with NaN or infinity: on one side only, or in a tensor alone.
    double broken = 0;

    void add(const Squares& other);
    /// The relative error for Difference, and the RMS of a side. NaN if a cell is broken, and nothing if none counts.
    std::optional<double> figure(Channel channel) const;
};

/// An axis cut into runs of `length` indices, counted from the start of the box.
struct AxisCut {
    int axis = 0;
    Index length = 1;
};

/// One pass over the request's box, which heeds its omission. It gives the sums of each run, for each way to cut it.
std::vector<std::vector<Squares>> sumsAlong(const ScanRequest& request, const std::vector<AxisCut>& cuts,
                                            const Control& control);

} // namespace ts
