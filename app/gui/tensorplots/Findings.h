#pragma once

#include "app/gui/tensorplots/RangePlot.h"
#include "core/accuracy/Accuracy.h"

namespace ts::gui {

/// A kind of row that the page counts, and filters by.
struct RowClass {
    const char* key;
    const char* title;
    const char* help;
    bool (*holds)(const Accuracy& accuracy, std::size_t row);
    bool needsTwoRuns = false;
};

inline constexpr std::size_t rowClassCount = 7;
extern const std::array<RowClass, rowClassCount> rowClasses;

/// All that the page shows of an Accuracy and that takes a pass over its rows, so that the window makes none.
struct Findings {
    struct OfWorker {
        std::array<Index, rowClassCount> counts{};
        std::optional<std::size_t> firstNonFinite;
        std::optional<std::size_t> firstAbnormal;
    };

    explicit Findings(AccuracyPtr judged);

    /// Of one worker, or of all.
    OfWorker of(std::optional<std::size_t> worker) const;

    void drawIn(RangePlot& plot) const;

    AccuracyPtr accuracy;
    std::optional<double> likelyLossScale = accuracy->lineup().likelyLossScale();
    std::vector<OfWorker> workers;
    std::shared_ptr<const std::vector<MagnitudeRange>> ranges;
};

using FindingsPtr = std::shared_ptr<const Findings>;

} // namespace ts::gui
