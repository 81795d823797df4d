#pragma once

// The views under which engines store the same values. Each is of the target; the caller may make it the baseline's.
#include "core/pairing/View.h"

namespace ts {

/// Every move of the axes, and the other RoPE layout for each usual width of a head.
std::vector<View> rearrangementsOf(const Shape& shape);

/// The places in a fused tensor at which one of the other shapes may lie, also transposed; the likeliest come first.
std::vector<View> partsOf(const Shape& fused, const std::vector<Shape>& others);

/// The view that changes no order, if the shapes allow one: none at all, or a reshape.
std::optional<View> plainViewBetween(const Shape& baseline, const Shape& target);

struct WeighedView {
    View view;
    double distance = 0;
};

/// For a pair that is known to belong together: all the rearrangements and crops of either side that fit, with the
/// nearest first, and of equals the simplest.
std::vector<WeighedView> viewsBetween(const Tensor& baseline, const Tensor& target);

/// The best of those if the values confirm it, for --adapt; or else the empty view.
View confirmedView(const Tensor& baseline, const Tensor& target);

} // namespace ts
