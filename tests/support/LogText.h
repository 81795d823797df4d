#pragma once

#include "core/logs/Run.h"
#include "tests/support/Checks.h"

namespace ts::test {

/// As "loss 1:0.5 2:0.25; lr 1:0.1", and then each warning's place after a "!".
inline QString textOf(const logs::Runs& runs) {
    QStringList parts;
    for (const logs::Run& run : runs.runs) {
        for (const logs::SeriesPtr& series : run.series) {
            parts << asText(series->name);
            for (std::size_t point = 0; point < series->size(); ++point) {
                const double value = series->values[point];
                parts.back() += QString(" %1:%2")
                                    .arg(series->x(point))
                                    .arg(logs::isMissing(value) ? "missing" : QString::number(value));
            }
        }
    }
    for (const Problem& warning : runs.warnings)
        parts << "!" + asText(warning.place);
    return parts.join("; ");
}

/// As "restart 2; dropped spike 3".
inline QString eventsOf(const logs::Runs& runs) {
    QStringList parts;
    for (const logs::Run& run : runs.runs)
        for (const logs::SeriesPtr& series : run.series)
            for (const logs::Event& event : series->events)
                parts << QString("%1%2 %3")
                             .arg(event.dropped ? "dropped " : "", asText(std::string(keyOf(event.kind))))
                             .arg(event.x);
    return parts.join("; ");
}

} // namespace ts::test
