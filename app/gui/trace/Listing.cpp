#include "app/gui/trace/Listing.h"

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

std::string textIn(const Table& table, std::string_view key, std::size_t row) {
    return exactText(std::ranges::find(table.columns, key, &Column::key)->cell(row));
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
        breakdown.studies.push_back(study(profile, scope, profile->phaseIfAny(request.phase), tables, control));
    }
    const StudyPtr& onShow = breakdown.studies[request.shown];
    // A tree keeps all its rows, and the panel hides those that are too deep.
    breakdown.limits = tree() ? Limits() : request.limits;
    table = tableFor(request.kind, breakdown, onShow);
    breakdown.limits = request.limits;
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

std::string TraceListing::nameOf(std::size_t row) const {
    return request.kind > ListKind::Modules ? std::string() : textIn(table, "name", row);
}

std::function<bool(SliceId)> TraceListing::membersOf(std::size_t row, const TracePtr& trace,
                                                     const Control& control) const {
    const auto counted =
        std::ranges::find(breakdown.studies, trace, [](const StudyPtr& each) { return each->profile->trace; });
    if (request.kind > ListKind::Modules || sliceOf(row) != none)
        return {};
    if (counted == breakdown.studies.end())
        return [](SliceId) { return false; };
    const Scope& scope = (*counted)->scope;
    const std::string name = nameOf(row);
    std::vector<bool> members(trace->slices.size());
    std::vector<bool> names(trace->names.size());
    std::transform(trace->names.begin(), trace->names.end(), names.begin(),
                   [&](const std::string& each) { return opRowName(each) == name; });
    const Scope byLaunch{scope.from, scope.to};
    if (request.kind == ListKind::Ops) {
        for (const Track& track : trace->tracks)
            for (const SliceId id : byLaunch.among(*trace, track[Group::Host]))
                members[id] = names[trace->slices[id].name];
    } else if (request.kind == ListKind::Kernels) {
        for (const Work& work : trace->work)
            members[work.slice] = names[trace->slices[work.slice].name] && scope.keeps(*trace, work);
    } else {
        const Layers calls = moduleRows(trace, byLaunch, control);
        std::vector<std::uint32_t> merged;
        const Layers summary = summaryOf(calls, control, &merged);
        std::vector<bool> isWanted(summary.rows.size());
        for (std::size_t at = 0; at < isWanted.size(); ++at)
            isWanted[at] =
                summary.name(at) == name &&
                summary.parentPath(at) == (request.kind == ListKind::Modules ? textIn(table, "parent", row) : "");
        // A module's GPU work lights up with it.
        for (std::size_t at = 0; at < calls.rows.size(); ++at) {
            const LayerRow& call = calls.rows[at];
            members[call.slice] = (request.kind == ListKind::Calls ? calls.name(at) == name : isWanted[merged[at]]) ||
                                  (call.parent != none && members[calls.rows[call.parent].slice]);
        }
    }
    return [members = std::move(members)](SliceId id) { return members[id]; };
}

} // namespace ts::gui
