#pragma once

#include "core/accuracy/Accuracy.h"
#include "core/options/Option.h"

namespace ts {

/// What the table is made from, where both kinds of run are open.
enum class AccuracyInput { Logs, Dumps, BaselineDump };

struct AccuracyRequest {
    double lossScale = 1;
    /// Nothing follows the second run's dtypes.
    std::optional<DType> format;
    /// Otherwise a bf16 run is allowed no more than an fp16 one.
    bool allowsByDtype = false;
    bool abnormalOnly = false;
    std::optional<AccuracyInput> input;

    AccuracySettings settingsFor(const Lineup& lineup) const;
    bool operator==(const AccuracyRequest&) const = default;
};

Options optionsOf(AccuracyRequest& request);

/// From a text such as "1024" or "2^10"; nothing unless it is finite and above 0.
std::optional<double> parseLossScale(std::string_view text);

} // namespace ts
