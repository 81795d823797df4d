#include "core/logs/Run.h"

#include <algorithm>
#include <array>

namespace ts::logs {

std::string_view keyOf(Axis axis) {
    return axis == Axis::Step ? "step" : axis == Axis::Epoch ? "epoch" : "index";
}

std::string_view keyOf(Event::Kind kind) {
    constexpr std::array keys{"restart", "spike", "nonfinite", "zero"};
    return keys[static_cast<std::size_t>(kind)];
}

bool Series::hasNonFinite() const {
    return std::ranges::count(events, Event::Kind::NonFinite, &Event::kind) > 0;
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
