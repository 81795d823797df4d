#pragma once

// What the name of a series says about it, and what tells the names of runs apart.

#include <string_view>
#include <vector>

namespace ts::logs {

struct Run;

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

/// If any label is long, takes out of each the words that all have: "lr0.001_seed2" is left of a path. Labels that
/// differ still do.
void shortenLabels(std::vector<Run>& runs);

} // namespace ts::logs
