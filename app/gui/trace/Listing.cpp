#include "app/gui/trace/Listing.h"

#include "app/gui/trace/Description.h"

namespace ts::gui {
namespace {

using namespace traces;

Table tableFor(ListKind kind, const Breakdown& breakdown, const StudyPtr& shown) {
    switch (kind) {
    case ListKind::Gpus:
        return shown->profile->ranks.size() > 1 && shown->scope.isWhole() ? rankTable(shown->profile)
                                                                          : gpuTable(shown->overview.gpus);
    case ListKind::Steps: return stepTable(shown);
    case ListKind::Memory: return memoryTable(shown);
    case ListKind::Counters: return counterTable(shown);
    default: return breakdown.table(static_cast<TableKind>(kind));
    }
}

Nanos busyTime(const Study& study) {
    Nanos total = 0;
    for (const GpuUse& use : study.overview.gpus)
        addTo(total, use.busy);
    for (const LayerRow& row : study.summary->rows)
        addTo(total, study.phase && row.depth == 0 ? row.gpu : 0);
    return total;
}

QString changeText(const QString& what, Nanos before, Nanos after) {
    const std::optional<double> percent = percentOf(after - before, before);
    return QString("%1 %2 → %3").arg(what, timeText(before), timeText(after)) +
           (percent ? QString::asprintf(" (%+.1f%%)", *percent) : QString());
}

} // namespace

TraceListing::TraceListing(Request wanted, const TraceListing* earlier, const Control& control)
    : request(std::move(wanted)) {
    std::vector<TableKind> tables{TableKind::Ops, TableKind::Kernels, TableKind::Summary};
    if (request.kind == ListKind::Calls)
        tables.push_back(TableKind::Modules);
    if (earlier && earlier->request.parts == request.parts && earlier->request.phase == request.phase &&
        (request.kind != ListKind::Calls || earlier->request.kind == ListKind::Calls))
        breakdown.studies = earlier->breakdown.studies;
    for (std::size_t part = breakdown.studies.size(); part < request.parts.size(); ++part) {
        const auto& [profile, scope] = request.parts[part];
        const bool hasPhase = std::ranges::count(profile->phases, request.phase, &Phase::name) > 0;
        breakdown.studies.push_back(study(profile, scope, hasPhase ? request.phase : std::nullopt, tables, control));
    }
    const StudyPtr& onShow = breakdown.studies[request.shown];
    table = tableFor(request.kind, breakdown, onShow);
    shares = Shares(breakdown.studies, request.kind <= ListKind::Modules ? static_cast<TableKind>(request.kind)
                                       : onShow->kernels.empty()         ? TableKind::Ops
                                                                         : TableKind::Kernels);
}

const Layers* TraceListing::tree() const {
    const Study& only = *breakdown.studies.front();
    return breakdown.studies.size() > 1        ? nullptr
           : request.kind == ListKind::Calls   ? only.modules.get()
           : request.kind == ListKind::Modules ? only.summary.get()
                                               : nullptr;
}

SliceId TraceListing::sliceOf(std::size_t row) const {
    if (request.kind == ListKind::Steps)
        return breakdown.studies[request.shown]->overview.steps[row].step.slice;
    return request.kind == ListKind::Calls && tree() ? tree()->rows[row].slice : none;
}

std::function<bool(SliceId)> TraceListing::membersOf(std::size_t row, const Control& control) const {
    const Study& onShow = *breakdown.studies[request.shown];
    const TracePtr& trace = onShow.profile->trace;
    if (!trace || request.kind > ListKind::Modules || sliceOf(row) != none)
        return {};
    const auto textOf = [&](std::string_view key) {
        return exactText(std::ranges::find(table.columns, key, &Column::key)->cell(row));
    };
    const std::string name = textOf("name");
    std::vector<bool> members(trace->slices.size());
    std::vector<bool> names(trace->names.size());
    std::transform(trace->names.begin(), trace->names.end(), names.begin(),
                   [&](const std::string& each) { return opRowName(each) == name; });
    const Scope byLaunch{onShow.scope.from, onShow.scope.to};
    if (request.kind == ListKind::Ops) {
        for (const Track& track : trace->tracks)
            for (const SliceId id : byLaunch.among(*trace, track[Group::Host]))
                members[id] = names[trace->slices[id].name];
    } else if (request.kind == ListKind::Kernels) {
        for (const Work& work : trace->work)
            members[work.slice] = names[trace->slices[work.slice].name] && onShow.scope.keeps(*trace, work);
    } else {
        const Layers calls = moduleRows(trace, byLaunch, control);
        std::vector<std::uint32_t> merged;
        const Layers summary = summaryOf(calls, control, &merged);
        std::vector<bool> isWanted(summary.rows.size());
        for (std::size_t at = 0; at < isWanted.size(); ++at)
            isWanted[at] = summary.name(at) == name &&
                           summary.parentPath(at) == (request.kind == ListKind::Modules ? textOf("parent") : "");
        // A module's GPU work lights up with it.
        for (std::size_t at = 0; at < calls.rows.size(); ++at) {
            const LayerRow& call = calls.rows[at];
            members[call.slice] = (request.kind == ListKind::Calls ? calls.name(at) == name : isWanted[merged[at]]) ||
                                  (call.parent != none && members[calls.rows[call.parent].slice]);
        }
    }
    return [members = std::move(members)](SliceId id) { return members[id]; };
}

QString TraceListing::headline() const {
    const Study& first = *breakdown.studies.front();
    const Study& last = *breakdown.studies.back();
    QStringList parts;
    if (&first != &last) {
        if (busyTime(first) > 0 || busyTime(last) > 0)
            parts << changeText(QObject::tr("GPU busy"), busyTime(first), busyTime(last));
        if (!first.phase && !last.phase)
            parts << changeText(QObject::tr("Duration"), first.overview.duration, last.overview.duration);
        return parts.join(" · ");
    }
    if (first.phase)
        return QObject::tr("GPU time %1").arg(timeText(busyTime(first)));
    parts << (first.scope.takesGpuByOwnTime
                  ? QObject::tr("Range of %1").arg(timeText(first.scope.to - first.scope.from))
                  : QObject::tr("Duration %1").arg(timeText(first.overview.duration)));
    for (const GpuUse& use : first.overview.gpus) {
        QString text = QObject::tr("GPU %1 busy %2, idle %3")
                           .arg(shown(use.pid), timeText(use.busy), timeText(use.span - use.busy));
        if (const std::optional<double> hidden = percentOf(use.overlap, use[WorkType::Communication]))
            text += QObject::tr(", communicating %1 (%2% overlapped)")
                        .arg(timeText(use[WorkType::Communication]))
                        .arg(qRound(*hidden));
        parts << text;
    }
    return parts.join(" · ");
}

} // namespace ts::gui
