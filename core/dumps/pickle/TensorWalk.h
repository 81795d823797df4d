#pragma once

#include "core/dumps/FileIndex.h"
#include "core/dumps/pickle/Storages.h"

namespace ts::pickle {

struct WalkOptions {
    /// Put before every name, with no dot.
    std::string prefix;
    /// The file's name says that Paddle wrote it.
    bool paddle = false;
};

/// Finds and names the tensors and plain values that can be reached from the document's root, in stored order.
FileIndex findTensors(Document& document, const Storages& storages, const WalkOptions& how, const ReadOptions& options);

} // namespace ts::pickle
