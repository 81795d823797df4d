#include "app/gui/traceplots/Description.h"

#include "app/gui/plots/Ink.h"
#include "app/gui/traceplots/Chart.h"
#include "core/base/Text.h"
#include "core/json/JsonCursor.h"

#include <QObject>

namespace ts::gui {
namespace {

using namespace traces;

constexpr int mostOps = 32;
constexpr int longestHeading = 52;

QString modulePath(const Trace& trace, SliceId module) {
    QStringList names;
    for (; module != none; module = trace.parents[module])
        names.prepend(shown(briefName(trace.nameOf(module))));
    return names.join(" / ");
}

QString headingOf(std::string_view name) {
    const QString brief = shown(briefName(name));
    return brief.size() > longestHeading ? brief.left(longestHeading) + "…" : brief;
}

/// An array or object is on one line, however the file lays it out.
QString argumentText(const Token& value) {
    if (value.type != Token::Type::Compound)
        return shown(value.text());
    const QByteArray line = QByteArray::fromStdString(value.text()).simplified().replace("[ ", "[").replace(" ]", "]");
    return shown(line.toStdString());
}

QString timesText(const std::array<double, 2>& times, std::size_t sides) {
    if (sides == 1 || (times[0] == 0 && times[1] == 0))
        return timeText(times[0]);
    return QString("%1 → %2 (%3)").arg(timeText(times[0]), timeText(times[1]), changeText(times[0], times[1]));
}

} // namespace

QString changeText(double before, double after) {
    if ((before == 0) != (after == 0))
        return before == 0 ? QObject::tr("new") : QObject::tr("gone");
    const double percent = before == after ? 0 : 100 * (after / before - 1);
    return std::abs(percent) < 0.05 ? "0%" : QString::asprintf("%+.*f%%", std::abs(percent) < 9.95 ? 1 : 0, percent);
}

TimeUnit timeUnitFor(double length) {
    return length < 1e6 ? TimeUnit{1e3, "µs"} : length < 1e10 ? TimeUnit{1e6, "ms"} : TimeUnit{1e9, "s"};
}

QString frameTimeText(const Stacks& stacks, std::uint32_t frame) {
    return timesText(stacks.frames[frame].total, stacks.studies.size());
}

QString describeFrame(const Stacks& stacks, std::uint32_t frame) {
    const StackFrame& own = stacks.frames[frame];
    const bool isPair = stacks.studies.size() > 1;
    QStringList lines{
        headingOf(stacks.name(frame)),
        QObject::tr("%1 time: %2").arg(stacks.clock == Clock::Gpu ? "GPU" : "CPU", frameTimeText(stacks, frame)),
        QObject::tr("Without the frames below: %1").arg(timesText(own.own, stacks.studies.size()))};
    if (frame == Stacks::root)
        return lines.join('\n');
    lines << QObject::tr("Calls: %1")
                 .arg(groupedNumber(own.calls[0]) + (isPair ? " → " + groupedNumber(own.calls[1]) : QString()));
    QStringList callers;
    for (const std::string& name : stacks.pathOf(own.parent))
        callers << headingOf(name);
    if (!callers.isEmpty())
        lines << QObject::tr("Stack: %1").arg(callers.join(" / "));
    if (lines.front() != shown(stacks.name(frame)))
        lines << QObject::tr("Full name: %1").arg(shown(stacks.name(frame)));
    return lines.join('\n');
}

QString timeText(double nanoseconds) {
    return QString::fromStdString(durationText(nanoseconds / 1000));
}

std::vector<Work> workAround(const Trace& trace, SliceId id) {
    if (const Work* own = trace.workOf(id))
        return {*own};
    const Slice& slice = trace.slices[id];
    std::vector<Work> found;
    for (const Work& work : trace.work) {
        if (work.launchTime < slice.start || work.launchTime > slice.end())
            continue;
        SliceId above = slice.kind == Kind::Module ? work.module : work.launch;
        while (above != none && above != id)
            above = trace.parents[above];
        if (above == id)
            found.push_back(work);
    }
    return found;
}

QString describeSlice(const Trace& trace, SliceId id, const QString& aside) {
    const Slice& slice = trace.slices[id];
    QStringList lines{headingOf(trace.nameOf(id)), QObject::tr("%1 of %2 at %3 µs, on %4")
                                                       .arg(shown(nameOf(slice.kind)), timeText(slice.duration),
                                                            QString::number(micros(slice.start - trace.origin), 'f', 3),
                                                            trackTitle(trace.tracks[slice.track]))};
    if (!aside.isEmpty())
        lines << aside;
    if (slice.kind == Kind::Marker)
        lines << QObject::tr("A marker is drawn, but no table counts it");
    const std::vector<Work> work = workAround(trace, id);
    SliceId host = groupOf(slice.kind) == Group::Host ? id : none;
    SliceId module = trace.innermost(slice.track, Group::Modules, slice.start);
    if (isOnGpu(slice.kind)) {
        host = work.front().launch;
        module = work.front().module;
        lines << (host == none ? QObject::tr("Its launch is not in the trace")
                               : QObject::tr("Launched by %1, %2 before")
                                     .arg(shown(trace.nameOf(host)), timeText(slice.start - work.front().launchTime)));
    } else if (!work.empty()) {
        Nanos total = 0;
        for (const Work& each : work)
            addTo(total, trace.slices[each.slice].duration);
        lines << QObject::tr("Launches %1 of GPU work in %2")
                     .arg(timeText(total), shown(counted(std::ssize(work), "slice")));
    }
    if (module != none)
        lines << QObject::tr("Module: %1").arg(modulePath(trace, slice.kind == Kind::Module ? id : module));
    int ops = 0;
    for (SliceId op = trace.opAt(host); op != none && ops < mostOps; op = trace.opAt(trace.parents[op]))
        lines << (ops++ == 0 ? QObject::tr("Operator: ") : QString("  ← ")) + shown(callText(trace, op));
    forEachMember(trace.details[slice.details], [&](std::string_view key, const Token& value) {
        if (key.find("Input") == std::string_view::npos) // the call shows those
            lines << shown(key) + ": " + argumentText(value);
    });
    if (slice.kind != Kind::Module && lines.front() != shown(trace.nameOf(id)))
        lines << QObject::tr("Full name: %1").arg(shown(trace.nameOf(id)));
    return lines.join('\n');
}

} // namespace ts::gui
