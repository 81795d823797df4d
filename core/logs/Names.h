#pragma once

// What the name of a series says about it.

#include <string_view>

namespace ts::logs {

enum class Phase { Unsaid, Training, Validation, Test };

inline bool isEvaluation(Phase phase) {
    return phase == Phase::Validation || phase == Phase::Test;
}

/// Of one whole word, such as "valid" or "Testing".
Phase phaseOfWord(std::string_view word);
/// Of the first word that has one, in a name such as "eval_loss" or "Loss/train".
Phase phaseOfName(std::string_view name);

bool isLossName(std::string_view name);
bool isGradientNormName(std::string_view name);
/// A loss, or another usual measure of a model, such as "Acc@1" or "coco/bbox_mAP".
bool isScoreName(std::string_view name);

} // namespace ts::logs
