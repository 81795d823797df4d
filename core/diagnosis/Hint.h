#pragma once

#include "core/tables/Table.h"
#include "core/tensor/Shape.h"

namespace ts {

enum class HintKind {
    NonFinite,
    Underflow,
    Clipped,
    Scale,
    Offset,
    Affine,
    ColumnOffset,
    ColumnScale,
    Transpose,
    Shift,
    RopeLayout,
    Permutation,
    Rotation,
    Tile,
    Slices,
    Mask,
    Swamped,
    Bits,
    Reordered,
    RowScale,
    BlockScale,
    Lean,
    Last = Lean
};
std::string_view keyOf(HintKind kind);

/// What kind of error a pair has. Its text is for people alone.
struct Hint {
    using Value = std::variant<Cell, Shape, bool>;

    HintKind kind;
    std::string text;
    /// For the JSON.
    std::vector<std::pair<std::string, Value>> fields;
    /// Where in the target it sits, if it has a place.
    std::vector<Box> places;

    std::optional<double> number(std::string_view key) const;
    /// A field that is a whole number from 0 up; nothing if it has no such field.
    std::optional<Index> index(std::string_view key) const;
    /// The same values in another order, which may be harmless.
    bool isOfLayout() const {
        return kind == HintKind::Transpose || kind == HintKind::RopeLayout || kind == HintKind::Permutation;
    }
    /// It says where the error sits, and nothing of its kind.
    bool isOfPlace() const { return kind == HintKind::Tile || kind == HintKind::Slices || kind == HintKind::Swamped; }
};

/// The first 64.
Shape shortList(Shape indices);

/// A box for each of the first few hundred runs of these rising indices along an axis.
std::vector<Box> slicesAt(const Shape& shape, std::size_t axis, const Shape& indices);

} // namespace ts
