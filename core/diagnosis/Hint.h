#pragma once

#include "core/report/Table.h"
#include "core/tensor/Shape.h"

namespace ts {

/// What kind of error a pair has.
struct Hint {
    using Value = std::variant<Cell, Shape, bool>;

    std::string kind;
    std::string text;
    /// For the JSON.
    std::vector<std::pair<std::string, Value>> fields;
    /// Where in the target it sits, if it has a place.
    std::vector<Box> places;

    /// The same values in another order, which may be harmless.
    bool isOfLayout() const { return kind == "transpose" || kind == "rope_layout" || kind == "permutation"; }
};

/// The first 64.
Shape shortList(Shape indices);

/// A box for each of the first few hundred runs of these rising indices along an axis.
std::vector<Box> slicesAt(const Shape& shape, std::size_t axis, const Shape& indices);

} // namespace ts
