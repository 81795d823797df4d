// What the Trace page gives to links, workspaces and reports.
#include "app/gui/shell/ModuleNames.h"
#include "app/gui/shell/Pictures.h"
#include "app/gui/shell/StateJson.h"
#include "app/gui/trace/TracePage.h"
#include <QFileInfo>

namespace ts::gui {
namespace {

using namespace traces;

/// Returns whether that is another choice.
bool choose(QComboBox& box, const QJsonValue& text) {
    const int index = box.findText(text.toString());
    const bool changes = index >= 0 && index != box.currentIndex();
    if (changes) {
        box.setCurrentIndex(index);
        emit box.activated(index);
    }
    return changes;
}

} // namespace

QJsonObject TracePage::state() {
    return {{"side", m_side->currentText()},
            {"rank", m_rank->currentText()},
            {"step", m_step->currentText()},
            {"phase", m_phase->currentText()},
            {"table", m_totals->chooser().currentText()},
            {"search", m_search->text()},
            {"view", toJson(m_timeline->view())},
            {"range", toJson(m_step->currentIndex() > 0 ? std::nullopt : m_timeline->range())},
            {"event",
             toJson(m_timeline->selected() == none ? std::nullopt : std::optional<Index>(m_timeline->selected()))}};
}

bool TracePage::restore(const QJsonObject& state) {
    if (m_session.sources().isLoading() || m_chartJob.isRunning() || choose(*m_rank, state["rank"]) ||
        choose(*m_side, state["side"]))
        return false;
    choose(*m_step, state["step"]);
    choose(*m_phase, state["phase"]);
    choose(m_totals->chooser(), state["table"]);
    m_search->setText(state["search"].toString());
    const ChartPtr& chart = m_timeline->chart();
    if (!chart)
        return true;
    if (state.contains("module"))
        showModule(std::string(modulePrefix) + state["module"].toString().toStdString());
    if (const std::optional<Index> event = integerIn(state["event"]);
        event >= 0 && event < std::ssize(chart->trace->slices))
        m_timeline->reveal(static_cast<SliceId>(*event));
    const auto inside = [&](const char* key) {
        const std::optional<Interval> times = intervalIn(state[key]);
        return times && times->length() >= 1 ? std::optional(keptInside(*times, chart->bounds)) : std::nullopt;
    };
    if (state.contains("range") && m_step->currentIndex() == 0 && inside("range") != m_timeline->range()) {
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
    const Source* dump = m_session.sources().openHolderOf(Role::Baseline, SourceKind::Dump);
    const SliceId id = m_timeline->selected();
    if (id == none || !dump)
        return {{tr("Compare its module's tensors"), {}, dump ? tr("select an event first") : tr("no dump is open")}};
    const Trace& trace = *m_timeline->chart()->trace;
    const Slice& slice = trace.slices[id];
    SliceId module = slice.kind == Kind::Module ? id
                     : isOnGpu(slice.kind)      ? trace.workOf(id)->module
                                                : trace.innermost(slice.track, Group::Modules, slice.start);
    // The nearest module around it that was dumped.
    for (; module != none; module = trace.parents[module]) {
        const std::string name = briefName(trace.nameOf(module));
        if (const QString tensor = QString::fromStdString(tensorOfModule(*dump->dump, name)); !tensor.isEmpty())
            return {{tr("Compare the tensors of %1").arg(shown(name)),
                     {"compare", {{"filter", tensor}, {"name", tensor}}}}};
    }
    return {{tr("Compare its module's tensors"), {}, tr("the dump has no output of a module around it")}};
}

void TracePage::addTo(Report& document) {
    const TraceListingPtr& listing = m_totals->listing();
    if (!listing)
        return;
    document.findings.emplace_back("Trace", listing->headline().toStdString());
    for (Table& table : listing->breakdown.sheets()) {
        table.name.insert(0, "Trace ");
        if (!table.rows.empty())
            document.tables.push_back(std::move(table));
    }
    TimeBars bars;
    bars.resize(1100, 300);
    bars.copy(*m_bars);
    document.pictures.push_back({"Where the time goes", pngOf(bars.picture())});
}

} // namespace ts::gui
