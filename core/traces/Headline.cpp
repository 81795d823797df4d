#include "core/base/Text.h"
#include "core/traces/Breakdown.h"

#include <fmt/format.h>

#include <cmath>

namespace ts::traces {
namespace {

Nanos busyTime(const Study& study) {
    Nanos total = 0;
    for (const GpuUse& use : study.overview.gpus)
        addTo(total, use.busy);
    for (const LayerRow& row : study.summary->rows)
        addTo(total, study.phase && row.depth == 0 ? row.gpu : 0);
    return total;
}

std::string lengthText(Nanos time) {
    return durationText(micros(time));
}

std::string changeText(std::string_view what, Nanos before, Nanos after) {
    const std::optional<double> percent = percentOf(after - before, before);
    return fmt::format("{} {} → {}", what, lengthText(before), lengthText(after)) +
           (percent ? fmt::format(" ({:+.1f}%)", *percent) : "");
}

} // namespace

std::string Breakdown::headline() const {
    const Study& first = *studies.front();
    const Study& last = *studies.back();
    std::vector<std::string> parts;
    if (&first != &last) {
        if (busyTime(first) > 0 || busyTime(last) > 0)
            parts.push_back(changeText("GPU busy", busyTime(first), busyTime(last)));
        if (!first.phase && !last.phase)
            parts.push_back(changeText("Duration", first.overview.duration, last.overview.duration));
        return join(parts, " · ");
    }
    if (first.phase)
        return "GPU time " + lengthText(busyTime(first));
    parts.push_back(first.scope.takesGpuByOwnTime ? "Range of " + lengthText(first.scope.to - first.scope.from)
                                                  : "Duration " + lengthText(first.overview.duration));
    for (const GpuUse& use : first.overview.gpus) {
        parts.push_back(
            fmt::format("GPU {} busy {}, idle {}", use.pid, lengthText(use.busy), lengthText(use.span - use.busy)));
        if (const std::optional<double> hidden = percentOf(use.overlap, use[WorkType::Communication]))
            parts.back() += fmt::format(", communicating {} ({}% overlapped)", lengthText(use[WorkType::Communication]),
                                        std::lround(*hidden));
    }
    return join(parts, " · ");
}

} // namespace ts::traces
