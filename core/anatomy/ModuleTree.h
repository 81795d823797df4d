#pragma once

#include "core/anatomy/Roster.h"

namespace ts {

/// The rows as a tree of their names, split at the dots. A module whose output is a row is one node with that row.
struct ModuleTree {
    static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

    struct Node {
        std::string label;
        std::uint32_t parent = none;
        /// In the order of their first rows.
        std::vector<std::uint32_t> children;
        std::uint32_t row = none;
        /// Set for a stored part of the quantised weight above it, which has no row of its own.
        TensorPtr part;
        Side side = Side::Baseline;
    };

    /// `stored` are the dumps before their weights were dequantised; either may be null.
    explicit ModuleTree(const std::vector<PairRow>& rows = {}, const std::array<DumpPtr, 2>& stored = {});

    /// For each node, the gravest row at or below it, or `none`. If `kept` is not empty, only the rows that it marks
    /// count.
    std::vector<std::uint32_t> worstRows(const Roster& roster, const std::vector<bool>& kept = {}) const;
    /// A line for each module. Only those that hold a fault, or all of the model, are opened.
    Table foldedTable(const Roster& roster) const;

    /// The first is the root, and each parent precedes its children.
    std::vector<Node> nodes{1};
    std::vector<std::uint32_t> nodeOfRow;
};

} // namespace ts
