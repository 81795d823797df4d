#pragma once

#include "core/anatomy/LayerGrid.h"
#include "core/anatomy/ModuleTree.h"
#include "core/anatomy/Tokens.h"

#include <set>

namespace ts {

/// An axis of a tensor, cut into the attention heads that lie along it.
struct Heads {
    int axis = 0;
    Index size = 1;
    /// Of a projection that gives queries, keys and values together: the heads of each, or 0 if that is not known.
    std::optional<Index> perThird;

    /// "head", "value head", or "block" where it is not known which head that is.
    std::string nounOf(Index index) const;
    Index numberOf(Index index) const { return perThird > 0 ? index % *perThird : index; }
};

/// How a model is built, as far as the names and shapes of its rows tell. It does not depend on any figure.
struct Anatomy {
    Anatomy() = default;
    /// `stored` are the dumps before their weights were dequantised; either may be null.
    Anatomy(const Roster& roster, const std::array<DumpPtr, 2>& stored, const Control& control = {});

    /// Nothing unless the row is named as a part of attention, and the size of a head is known.
    std::optional<Heads> headsOf(const PairRow& row) const;
    /// Whether it has enough layers for the overview to be its first view.
    bool isLarge() const { return grid.layerCount >= 4 && grid.cellOfRow.size() >= 32; }

    ModuleTree tree;
    LayerGrid grid;
    Tokens tokens;
    /// From the model's settings, or from the shapes of its attention weights and queries.
    std::optional<Index> headSize;
    /// The last extents of its tensors.
    std::set<Index> widths;
};

using AnatomyPtr = std::shared_ptr<const Anatomy>;

/// The target's, or else the baseline's; empty if the row has neither.
Shape shapeOfRow(const PairRow& row);

} // namespace ts
