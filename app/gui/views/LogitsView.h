#pragma once

#include "app/gui/views/Scene.h"

namespace ts::gui {

/// The KL divergence of each token, above the five likeliest next tokens of both sides.
Board* makeLogitsBoard();
Reading readLogits(const Scene& scene);

/// The selected row if it holds logits, or else the first that does at its step, or at any.
std::optional<std::size_t> logitsRowOf(const Roster& roster, std::size_t selected);

} // namespace ts::gui
