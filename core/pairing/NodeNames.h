#pragma once

#include "core/pairing/Templates.h"

namespace ts {

/// Whether a name shows that its dump holds llama.cpp's nodes.
bool isLlamaCppNode(std::string_view name);

/// What the names of llama.cpp's nodes, of ONNX's scopes and of a model's outputs suggest. These pairs need no sound
/// layer to learn from, so they reach a fault in the very first. There is one proposal for each kind of module.
std::vector<Proposal> proposeByNodeNames(const Candidates& baseline, const Candidates& target,
                                         const std::vector<bool>& isBaselineSure);

} // namespace ts
