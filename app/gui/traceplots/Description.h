#pragma once

#include "core/traces/Stacks.h"

#include <QString>

namespace ts::gui {

/// A GPU slice's own work, or all that is launched by a host slice or module or inside it.
std::vector<traces::Work> workAround(const traces::Trace& trace, traces::SliceId id);

/// Plain text on a slice: its times, arguments, op stack, modules and GPU work. An `aside` follows the times.
QString describeSlice(const traces::Trace& trace, traces::SliceId id, const QString& aside = {});
/// The same on a frame: its times, calls and stack.
QString describeFrame(const traces::Stacks& stacks, std::uint32_t frame);
/// Its total time, or that of both studies with the change.
QString frameTimeText(const traces::Stacks& stacks, std::uint32_t frame);

QString timeText(double nanoseconds);
/// "+12%", or "new" or "gone" if one of the times is 0.
QString changeText(double before, double after);

struct TimeUnit {
    double nanoseconds;
    QString name;
};
/// For an axis of this many nanoseconds.
TimeUnit timeUnitFor(double length);

} // namespace ts::gui
