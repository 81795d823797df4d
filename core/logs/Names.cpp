#include "core/logs/Names.h"

#include "core/base/Text.h"
#include "core/logs/Scanning.h"

namespace ts::logs {
namespace {

/// Whether `test` holds for any run of letters.
template <class Test> bool anyWordOf(std::string_view name, Test test) {
    for (std::size_t start = 0, end = 0; start < name.size(); start = end + 1)
        if (end = pastLetters(name, start); end > start && test(name.substr(start, end - start)))
            return true;
    return false;
}

} // namespace

Phase phaseOfWord(std::string_view word) {
    return isAnyOf(word, {"train", "training"}) ? Phase::Training
           : isAnyOf(word, {"test", "testing"}) ? Phase::Test
           : isAnyOf(word, {"val", "valid", "validate", "validating", "validation", "eval", "evaluate", "evaluating",
                            "evaluation"})
               ? Phase::Validation
               : Phase::Unsaid;
}

Phase phaseOfName(std::string_view name) {
    Phase phase = Phase::Unsaid;
    anyWordOf(name, [&phase](std::string_view word) { return (phase = phaseOfWord(word)) != Phase::Unsaid; });
    return phase;
}

bool isGradientNormName(std::string_view name) {
    const std::string lower = lowerCase(name);
    return lower.find("gnorm") != std::string::npos ||
           (lower.find("grad") != std::string::npos && lower.find("norm") != std::string::npos);
}

bool isLossName(std::string_view name) {
    const std::string lower = lowerCase(name);
    return lower == "trl" || (lower.find("loss") != npos && lower.find("scale") == npos);
}

bool isScoreName(std::string_view name) {
    const auto isMeasure = [](std::string_view word) {
        return isAnyOf(word, {"acc", "accuracy", "ppl",   "perplexity", "iou",  "miou",   "map",   "ap",
                              "auc", "bleu",     "rouge", "wer",        "cer",  "dice",   "psnr",  "ssim",
                              "mae", "mse",      "rmse",  "precision",  "prec", "recall", "score", "reward"});
    };
    const auto isSetting = [](std::string_view word) { return isAnyOf(word, {"weight", "coef", "threshold"}); };
    return (isLossName(name) || isAnyOf(name, {"f1"}) || anyWordOf(name, isMeasure)) && !anyWordOf(name, isSetting);
}

} // namespace ts::logs
