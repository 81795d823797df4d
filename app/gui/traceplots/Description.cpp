#include "app/gui/traceplots/Description.h"

#include "app/gui/plots/Ink.h"
#include "app/gui/traceplots/Chart.h"
#include "core/base/Text.h"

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

} // namespace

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

QString describeSlice(const Trace& trace, SliceId id) {
    const Slice& slice = trace.slices[id];
    const QString brief = shown(briefName(trace.nameOf(id)));
    QStringList lines{brief.size() > longestHeading ? brief.left(longestHeading) + "…" : brief,
                      QObject::tr("%1 of %2 at %3 µs, on %4")
                          .arg(shown(nameOf(slice.kind)), timeText(slice.duration),
                               QString::number(micros(slice.start - trace.origin), 'f', 3),
                               trackTitle(trace.tracks[slice.track]))};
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
            lines << shown(std::string(key) + ": " + value.text());
    });
    if (slice.kind != Kind::Module && lines.front() != shown(trace.nameOf(id)))
        lines << QObject::tr("Full name: %1").arg(shown(trace.nameOf(id)));
    return lines.join('\n');
}

} // namespace ts::gui
