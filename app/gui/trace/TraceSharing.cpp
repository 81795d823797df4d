// What the Trace page gives to links, notes and workspaces.
#include "app/gui/trace/TracePage.h"
#include "core/investigation/ViewJson.h"
#include "core/text/Unicode.h"

#include <QFileInfo>

namespace ts::gui {
namespace {

using namespace traces;

/// Returns whether that is another choice.
bool choose(QComboBox& box, const Json& text) {
    const int index = box.findText(QString::fromStdString(text.spelling()));
    const bool changes = index >= 0 && index != box.currentIndex();
    if (changes) {
        box.setCurrentIndex(index);
        emit box.activated(index);
    }
    return changes;
}

} // namespace

Json TracePage::state() {
    const FlameGraph& flame = m_shares->flame();
    const SliceId event = m_timelines->leader().selected();
    Json stack;
    if (event == none && flame.selected() != none)
        for (const std::string& name : flame.stacks()->pathOf(flame.selected()))
            stack.append(name);
    return Json::object({{"side", m_side->currentText().toStdString()},
                         {"rank", m_rank->currentText().toStdString()},
                         {"step", m_step->currentText().toStdString()},
                         {"phase", m_phase->currentText().toStdString()},
                         {"table", m_totals->chooser().currentText().toStdString()},
                         {"search", m_search->text().toStdString()},
                         {"view", toJson(m_timelines->at(std::max(m_side->currentIndex(), 0)).view())},
                         {"range", toJson(range())},
                         {"event", event == none ? Json() : Json(event)},
                         {"eventSide", m_timelines->leadingSide()},
                         {"shift", m_timelines->shift()},
                         {"bars", m_shares->tabs().currentIndex() > 0},
                         {"clock", m_shares->clock().currentText().toStdString()},
                         {"stack", stack},
                         {"flameView", toJson(flame.view())}});
}

bool TracePage::restore(const Json& state) {
    if (m_session.sources().isLoading() || m_profiles.isReading() || m_chartJob.isRunning() ||
        choose(*m_rank, state["rank"]))
        return false;
    if (state.has("range") && state["side"].spelling() != m_side->currentText().toStdString() && range())
        removeScope();
    choose(*m_side, state["side"]);
    choose(*m_step, state["step"]);
    choose(*m_phase, state["phase"]);
    choose(m_totals->chooser(), state["table"]);
    choose(m_shares->clock(), state["clock"]);
    m_shares->tabs().setCurrentIndex(state["bars"].isTrue() ? 1 : 0);
    m_search->setText(QString::fromStdString(state["search"].spelling()));
    restoreTimelines(state);
    if (m_countJob.isRunning() || m_shares->isBusy())
        return false;
    if (state.has("module") || state.has("name"))
        showEvents(state.has("name") ? state["name"].spelling()
                                     : std::string(modulePrefix) + state["module"].spelling());
    FlameGraph& flame = m_shares->flame();
    if (std::vector<std::string> path(state["stack"].items().size()); flame.stacks() && !path.empty()) {
        std::ranges::transform(state["stack"].items(), path.begin(), &Json::spelling);
        lightFrame(flame.stacks()->frameAt(path));
    }
    if (const std::optional<Interval> view = timesIn(state["flameView"]))
        flame.setView(*view);
    return true;
}

void TracePage::restoreTimelines(const Json& state) {
    const std::size_t chosen = std::max(m_side->currentIndex(), 0);
    // Without "eventSide", the event is one of the side that was shown.
    Timeline& leader = m_timelines->at(state["eventSide"].asInteger().value_or(chosen) == 1 ? 1 : 0);
    if (const std::optional<Index> event = state["event"].asInteger();
        leader.chart() && event >= 0 && event < std::ssize(leader.chart()->trace->slices))
        leader.reveal(static_cast<SliceId>(*event));
    else if (state.has("event"))
        leader.select(none);
    if (const std::optional<double> shift = state["shift"].asNumber(); shift && std::isfinite(*shift))
        m_timelines->setShift(*shift);
    Timeline& timeline = m_timelines->at(chosen);
    if (!timeline.chart())
        return;
    std::optional<Interval> times = timesIn(state["range"]);
    times = times ? std::optional(keptInside(*times, timeline.limits())) : times;
    if (state.has("range") && m_step->currentIndex() == 0 && times != timeline.range()) {
        timeline.setRange(times);
        recount();
    }
    if (const std::optional<Interval> view = timesIn(state["view"]))
        timeline.setView(*view);
}

void TracePage::showEvents(const std::string& name) {
    const auto isIt = [name](std::string_view each) { return printable(opRowName(each)) == name; };
    m_totals->table().setCurrentRow({});
    lightNames(isIt);
    for (Timeline* timeline : m_timelines->both()) {
        if (!timeline->chart())
            continue;
        const Trace& trace = *timeline->chart()->trace;
        std::vector<bool> names(trace.names.size());
        for (std::size_t at = 0; at < names.size(); ++at)
            names[at] = isIt(trace.names[at]);
        const Scope scope = timeline->range() ? Scope{timeline->chart()->nanosOf(timeline->range()->low)} : Scope();
        const auto keyOf = [&](const Slice& slice) {
            return std::tuple(!names[slice.name], !scope.contains(slice.start), slice.start);
        };
        if (const auto first = std::ranges::min_element(trace.slices, {}, keyOf);
            first != trace.slices.end() && names[first->name]) {
            timeline->reveal(static_cast<SliceId>(first - trace.slices.begin()));
            return m_timelines->frameSelection();
        }
    }
    if (!m_timelines->isHidden())
        emit m_session.said(tr("This trace has no %1").arg(shown(briefName(name))));
}

std::vector<Link> TracePage::find(const NameFilter& matches, std::size_t most) {
    std::vector<Link> found;
    std::set<std::string_view> seen;
    const auto offer = [&](const std::string& name) {
        if (found.size() < most && matches(name) && seen.insert(name).second)
            found.push_back({printable(briefName(name)), {"trace", Json::object({{"name", printable(name)}})}});
    };
    const std::vector<StudyPtr> studies =
        m_totals->listing() ? m_totals->listing()->breakdown.studies : std::vector<StudyPtr>();
    for (const StudyPtr& study : studies) {
        for (const KernelRow& row : study->kernels)
            offer(row.name);
        for (const OpRow& row : study->ops)
            offer(row.name);
    }
    for (const StudyPtr& study : studies)
        for (const std::string& name : study->phase ? study->summary->names : study->profile->trace->names)
            if (study->phase || (name.starts_with(modulePrefix) && matches(briefName(name))))
                offer(name);
    return found;
}

QString TracePage::subject() const {
    const Timeline& leader = m_timelines->leader();
    const FlameGraph& flame = m_shares->flame();
    if (leader.selected() == none && flame.selected() != none) {
        const std::uint32_t parent = flame.stacks()->frames[flame.selected()].parent;
        const auto nameOf = [&](std::uint32_t frame) {
            return shown(briefName(flame.stacks()->name(frame))).left(120);
        };
        return parent == none || parent == Stacks::root ? nameOf(flame.selected())
                                                        : tr("%1 in %2").arg(nameOf(flame.selected()), nameOf(parent));
    }
    if (leader.selected() == none)
        return {};
    const Trace& trace = *leader.chart()->trace;
    return tr("%1 at %2 µs in %3")
        .arg(shown(briefName(trace.nameOf(leader.selected()))).left(120),
             QString::number(micros(trace.slices[leader.selected()].start - trace.origin), 'f', 3),
             QFileInfo(shown(m_profiles.sides()[m_timelines->leadingSide()].profile->path)).fileName());
}

QString TracePage::caption() const {
    QStringList parts{scopeText(), subject().isEmpty() ? m_headline->text() : subject()};
    parts.removeAll(QString());
    return parts.isEmpty() ? title() : title() + ": " + parts.join(", ");
}

std::vector<Link> TracePage::links() const {
    const Timeline& leader = m_timelines->leader();
    return linksFromSlice(m_session.sources(), leader.chart() ? leader.chart()->trace.get() : nullptr,
                          leader.selected());
}

} // namespace ts::gui
