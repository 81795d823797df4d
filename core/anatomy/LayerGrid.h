#pragma once

#include "core/anatomy/Roster.h"

namespace ts {

/// The rows as a matrix, with a column for each layer and a line for each name that repeats in the layers. A layer is
/// the first number in a name. What lies outside the layers has a column before them, or one after.
struct LayerGrid {
    static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

    explicit LayerGrid(const std::vector<PairRow>& rows = {});

    std::size_t lineOf(std::size_t row) const { return cellOfRow[row] / columns.size(); }
    std::size_t columnOf(std::size_t row) const { return cellOfRow[row] % columns.size(); }
    bool isInLayer(std::size_t row) const { return columnOf(row) - firstLayer < layerCount; }

    /// For each cell, line by line, its gravest row or `none`. Several share a cell where there are steps, ranks or
    /// experts.
    std::vector<std::uint32_t> worstRows(const Roster& roster, Measure measure) const;
    /// For each layer, the row with the part, step and rank of this one, or `none`. A row outside the layers stands for
    /// their outputs.
    std::vector<std::uint32_t> acrossLayers(const std::vector<PairRow>& rows, std::size_t row) const;

    std::vector<std::string> columns;
    std::vector<std::string> lines;
    std::size_t firstLayer = 0;
    std::size_t layerCount = 0;
    std::vector<std::uint32_t> cellOfRow;
    bool sharesCells = false;
};

} // namespace ts
