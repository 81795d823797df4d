#pragma once

#include "core/tensor/Tensor.h"

namespace ts {

/// A box of a tensor that is stored by itself.
struct Tile {
    Box box;
    /// Gives a tensor of the box's extent, or throws an Error. It is called when a value is first needed.
    std::function<TensorPtr()> open;
};

/// A tensor made of tiles that are not empty. Of several with the same box, one is used. Null unless they cover every
/// element once.
TensorPtr tiled(DType type, const Shape& shape, std::vector<Tile> tiles);

} // namespace ts
