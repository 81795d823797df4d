// What the Trace page gives to links, notes and workspaces.
#include "app/gui/trace/TracePage.h"
#include "core/investigation/ViewJson.h"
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
    return Json::object({{"side", m_side->currentText().toStdString()},
                         {"rank", m_rank->currentText().toStdString()},
                         {"step", m_step->currentText().toStdString()},
                         {"phase", m_phase->currentText().toStdString()},
                         {"table", m_totals->chooser().currentText().toStdString()},
                         {"search", m_search->text().toStdString()},
                         {"view", toJson(m_timeline->view())},
                         {"range", toJson(m_step->currentIndex() > 0 ? std::nullopt : m_timeline->range())},
                         {"event", m_timeline->selected() == none ? Json() : Json(m_timeline->selected())}});
}

bool TracePage::restore(const Json& state) {
    if (m_session.sources().isLoading() || m_profiles.isReading() || m_chartJob.isRunning() ||
        choose(*m_rank, state["rank"]) || choose(*m_side, state["side"]))
        return false;
    choose(*m_step, state["step"]);
    choose(*m_phase, state["phase"]);
    choose(m_totals->chooser(), state["table"]);
    m_search->setText(QString::fromStdString(state["search"].spelling()));
    const ChartPtr& chart = m_timeline->chart();
    if (!chart)
        return true;
    if (state.has("module"))
        showModule(std::string(modulePrefix) + state["module"].spelling());
    if (const std::optional<Index> event = state["event"].asInteger();
        event >= 0 && event < std::ssize(chart->trace->slices))
        m_timeline->reveal(static_cast<SliceId>(*event));
    const auto inside = [&](const char* key) {
        const std::optional<Interval> times = intervalIn(state[key]);
        return times && times->length() >= 1 ? std::optional(keptInside(*times, chart->bounds)) : std::nullopt;
    };
    if (state.has("range") && m_step->currentIndex() == 0 && inside("range") != m_timeline->range()) {
        m_timeline->setRange(inside("range"));
        recount();
    }
    if (const std::optional<Interval> view = inside("view"))
        m_timeline->setView(*view);
    return true;
}

void TracePage::showModule(const std::string& name) {
    const TracePtr& trace = m_timeline->chart()->trace;
    const auto number = static_cast<std::uint32_t>(std::ranges::find(trace->names, name) - trace->names.begin());
    const auto first = std::ranges::find(trace->slices, number, &Slice::name);
    if (first == trace->slices.end())
        return emit m_session.said(tr("This trace has no %1").arg(shown(briefName(name))));
    m_timeline->reveal(static_cast<SliceId>(first - trace->slices.begin()));
    m_timeline->frameSelection();
    m_session.jobs().whenIdle(this, [this, trace, number] {
        if (m_timeline->chart() && m_timeline->chart()->trace == trace)
            highlight([trace, number](const Control&) {
                return [trace, number](SliceId id) { return trace->slices[id].name == number; };
            });
    });
}

QString TracePage::subject() const {
    if (m_timeline->selected() == none)
        return {};
    const Trace& trace = *m_timeline->chart()->trace;
    return tr("%1 at %2 µs in %3")
        .arg(shown(briefName(trace.nameOf(m_timeline->selected()))).left(120),
             QString::number(micros(trace.slices[m_timeline->selected()].start - trace.origin), 'f', 3),
             QFileInfo(shown(side().profile->path)).fileName());
}

std::vector<Link> TracePage::links() const {
    const ChartPtr& chart = m_timeline->chart();
    return linksFromSlice(m_session.sources(), chart ? chart->trace.get() : nullptr, m_timeline->selected());
}

} // namespace ts::gui
