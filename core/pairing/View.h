#pragma once

#include "core/tensor/Tensor.h"

namespace ts {

/// How one side of a pair is rearranged to line up with the other. Its steps apply in the order of the members. None of
/// them depends on the number of tokens, so a view that is found in one step or dump serves in another.
struct View {
    /// Some neighbouring slices.
    struct Part {
        static constexpr int lastAxis = -1;

        int axis = 0;
        Index first = 0;
        Index length = 0;

        auto operator<=>(const Part&) const = default;
    };
    /// Each head is turned from one of RoPE's layouts into the other.
    struct Rope {
        /// Along the first axis, or else the last.
        bool isOfRows = false;
        Index width = 0;
        /// How the viewed side is stored.
        bool isInterleaved = true;

        auto operator<=>(const Rope&) const = default;
    };

    bool isOfBaseline = false;
    std::optional<Part> part;
    /// The last two axes change places.
    bool isTransposed = false;
    /// As in permuted(); empty to leave the axes.
    std::vector<std::size_t> order;
    std::optional<Rope> rope;
    /// The side is stored with 1 added.
    bool isLessOne = false;
    /// Any other step also ends in the other side's shape.
    bool isReshaped = false;

    /// Reads what text() writes without a name. Throws an Error with the cause alone.
    static View parse(std::string_view text);
    /// "rows 576 to 767 of NAME, transposed"; empty for a view that changes nothing.
    std::string text(std::string_view viewedName = {}) const;

    /// Of two views that show the same values, the one with less of it is chosen.
    int intricacy() const;
    bool isEmpty() const { return intricacy() == 0; }
    /// Before it is reshaped; nothing if the steps do not fit that shape.
    std::optional<Shape> shapeAfter(Shape shape) const;
    /// Whether it brings a pair of these shapes to one.
    bool fits(const Shape& baseline, const Shape& target) const;
    /// Replaces the viewed side. It must fit.
    void applyTo(TensorPtr& baseline, TensorPtr& target) const;
    /// For each row-major position after the view, the one in a tensor of `shape` that it shows.
    std::vector<Index> sourcesOf(std::vector<Index> positions, const Shape& shape) const;

    auto operator<=>(const View&) const = default;
};

} // namespace ts
