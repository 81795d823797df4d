#pragma once

#include <optional>
#include <string>
#include <vector>

namespace ts {

/// A parsed dims string, such as `b s[cp:zigzag,sp] (heads*d)[tp] # ep:replicated`.
struct Dims {
    /// How the ranks along one axis share a dimension.
    struct Modifier {
        std::string axis;
        bool isZigzag = false;
        bool isPartial = false;
    };
    struct Dim {
        /// Several if it is fused, and none for `1`.
        std::vector<std::string> names;
        std::vector<Modifier> modifiers;

        bool is(std::string_view name) const { return names.size() == 1 && names.front() == name; }
    };

    /// Throws an Error with the cause alone.
    explicit Dims(std::string_view written);

    /// The place of `t`, else of `s`.
    std::optional<std::size_t> tokenAxis() const;
    /// Throws an Error unless there is a dim for each of a tensor's.
    void requireCount(std::size_t count) const;

    std::string text;
    std::vector<Dim> dims;
    std::string dataParallelAxis = "dp";
};

} // namespace ts
