#include "core/logs/Run.h"

#include <algorithm>

namespace ts::logs {

std::string_view keyOf(Axis axis) {
    return axis == Axis::Step ? "step" : axis == Axis::Epoch ? "epoch" : "index";
}

std::string_view keyOf(Event::Kind kind) {
    return kind == Event::Kind::Restart ? "restart" : kind == Event::Kind::Spike ? "spike" : "nonfinite";
}

SeriesPtr Run::find(std::string_view name) const {
    const auto found = std::ranges::find(series, name, &Series::name);
    return found == series.end() ? nullptr : *found;
}

void Runs::append(const Runs& more) {
    runs.insert(runs.end(), more.runs.begin(), more.runs.end());
    warnings.insert(warnings.end(), more.warnings.begin(), more.warnings.end());
    files.insert(files.end(), more.files.begin(), more.files.end());
}

} // namespace ts::logs
