#pragma once

#include "core/base/Control.h"
#include "core/tensor/Shape.h"

#include <span>

namespace ts {

/// Work on a list of tensors of very different sizes. Large ones run one after another, each free to use all cores;
/// small ones run side by side.
struct BatchWork {
    /// The number of elements in each item; an item with a negative size is left out.
    std::vector<Index> sizes;
    /// Called from any thread.
    std::function<void(std::size_t item, const Control& control)> work;
    /// Optional. Called on the caller's thread with the items that have just finished.
    std::function<void(std::span<const std::size_t> items)> finished;
    /// Optional. Asked before each batch for an item to do ahead of its turn.
    std::function<std::optional<std::size_t>()> urgent;
};

/// Whether no other item runs beside one of this size.
bool runsAlone(Index size);

void runInBatches(const BatchWork& job, const Control& control);

} // namespace ts
