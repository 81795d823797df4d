// What is selected and lit up on the Trace page, and how the table, the timelines and the flame graph follow it.
#include "app/gui/trace/TracePage.h"
#include "app/gui/traceplots/Description.h"
#include "core/base/Text.h"

namespace ts::gui {
namespace {

using namespace traces;

/// What a Lighting comes to.
struct Lights {
    std::array<HighlightPtr, 2> events;
    std::vector<bool> frames;
};

Lights lightsOf(const TracePage::Lighting& lighting, const std::array<ChartPtr, 2>& charts, const StacksPtr& stacks,
                const Control& control) {
    Lights lights;
    if (stacks && lighting.takesName) {
        lights.frames.resize(stacks->frames.size());
        const bool isLayerwise = stacks->framesOfSlices[0].empty();
        for (std::uint32_t frame = 0; isLayerwise && frame < lights.frames.size(); ++frame)
            lights.frames[frame] = lighting.takesName(stacks->name(frame));
    }
    for (std::size_t side = 0; side < charts.size(); ++side) {
        const std::function<bool(SliceId)> isMember =
            charts[side] ? lighting.membersOf(charts[side]->trace, control) : nullptr;
        if (!isMember)
            continue;
        lights.events[side] = std::make_shared<const Highlight>(charts[side], isMember, control);
        const auto frames =
            lights.frames.empty() ? std::span<const std::uint32_t>() : stacks->framesOf(*charts[side]->trace);
        for (SliceId id = 0; id < frames.size(); ++id)
            if (frames[id] != none && isMember(id))
                lights.frames[frames[id]] = true;
    }
    return lights;
}

/// The frame of a slice, or else that of the nearest call around it.
std::uint32_t frameAround(const Stacks& stacks, const Trace& trace, SliceId slice) {
    const std::span<const std::uint32_t> frames = stacks.framesOf(trace);
    while (!frames.empty() && slice != none) {
        if (frames[slice] != none)
            return frames[slice];
        const Work* work = trace.workOf(slice);
        slice = work ? work->launch : trace.parents[slice];
    }
    return none;
}

/// The first is a heading, and each is indented where it wraps.
void showLines(QTextEdit& view, const QString& lines) {
    view.document()->setPlainText(lines);
    view.moveCursor(QTextCursor::Start);
    QTextBlockFormat hanging;
    hanging.setLeftMargin(view.fontMetrics().height());
    hanging.setTextIndent(-hanging.leftMargin());
    hanging.setBottomMargin(2);
    QTextCursor cursor(view.document());
    cursor.select(QTextCursor::Document);
    cursor.mergeBlockFormat(hanging);
    QTextCharFormat bold;
    bold.setFontWeight(QFont::Bold);
    cursor.movePosition(QTextCursor::Start);
    cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
    cursor.mergeCharFormat(bold);
}

} // namespace

void TracePage::lightNames(const std::function<bool(std::string_view)>& takesName) {
    light({[takesName](const TracePtr& trace, const Control&) {
               std::vector<bool> names(trace->names.size());
               std::transform(trace->names.begin(), trace->names.end(), names.begin(), takesName);
               return [trace, names](SliceId id) { return names[trace->slices[id].name]; };
           },
           takesName});
}

void TracePage::lightRow(std::size_t row) {
    if (m_countJob.isRunning()) // the row may be another trace's
        return;
    m_search->clear();
    const TraceListingPtr& listing = m_totals->listing();
    const TracePtr& listed = listing->breakdown.studies[listing->request.shown]->profile->trace;
    if (const SliceId slice = listing->sliceOf(row); slice != none) {
        for (Timeline* timeline : m_timelines->both())
            if (timeline->chart() && timeline->chart()->trace == listed)
                timeline->reveal(slice);
        return light({});
    }
    if (listing->nameOf(row).empty())
        return light({});
    light({[listing, row](const TracePtr& trace, const Control& control) {
               return listing->membersOf(row, trace, control);
           },
           [wanted = listing->nameOf(row)](std::string_view name) {
               return name == wanted || name == withoutNumber(wanted);
           }});
}

void TracePage::lightFrame(std::uint32_t frame) {
    m_search->clear();
    m_totals->table().setCurrentRow({});
    m_timelines->leader().select(none);
    FlameGraph& flame = m_shares->flame();
    flame.select(frame);
    showDetails();
    emit subjectChanged();
    if (frame == none || frame == Stacks::root)
        return light({});
    // The GPU work below it lights up with it.
    light({[stacks = flame.stacks(), frame](const TracePtr& trace, const Control&) {
        return [stacks, trace, frame, frames = stacks->framesOf(*trace)](SliceId id) {
            return !frames.empty() &&
                   (frames[id] == frame ||
                    (frames[id] > frame && frames[id] < stacks->frames[frame].end && isOnGpu(trace->slices[id].kind)));
        };
    }});
}

void TracePage::search() {
    if (m_search->text().isEmpty())
        return light({});
    m_totals->table().setCurrentRow({});
    lightNames(NameFilter(m_search->text()));
}

void TracePage::light(Lighting lighting) {
    const auto deliver = [this](const Lights& lights) {
        QStringList counts;
        for (std::size_t side = 0; side < lights.events.size(); ++side) {
            m_timelines->at(side).setHighlight(lights.events[side]);
            if (const HighlightPtr& found = lights.events[side])
                counts << (side == 0 && lights.events[1] ? groupedNumber(static_cast<Index>(found->count()))
                                                         : shown(counted(static_cast<Index>(found->count()), "event")));
        }
        m_shares->flame().setLit(lights.frames);
        m_matches->setText(counts.join(" → "), &Ink::accent);
    };
    m_lighting = std::move(lighting);
    m_lightJob.stop();
    if (!m_lighting.membersOf)
        return deliver({});
    m_lightJob.start(tr("Finding the events"),
                     std::bind_front(lightsOf, m_lighting,
                                     std::array{m_timelines->at(0).chart(), m_timelines->at(1).chart()},
                                     m_shares->flame().stacks()),
                     deliver);
}

void TracePage::clearSelection() {
    if (m_lighting.membersOf) {
        m_search->clear();
        m_totals->table().setCurrentRow({});
        light({});
        followSelection();
    } else if (m_timelines->at(0).range() || m_timelines->at(1).range()) {
        removeScope();
    } else {
        m_timelines->leader().select(none);
    }
}

void TracePage::goToMatch(int direction) {
    for (Timeline* timeline : {&m_timelines->inHand(), &m_timelines->at(0), &m_timelines->at(1)})
        if (const HighlightPtr& found = timeline->highlight(); found && found->count() > 0)
            return timeline->reveal(found->next(timeline->selected(), direction));
    emit m_session.said(m_lighting.membersOf ? tr("No event matches") : tr("Choose a row or find events first"));
}

void TracePage::followSelection() {
    FlameGraph& flame = m_shares->flame();
    const Timeline& leader = m_timelines->leader();
    flame.select(flame.stacks() && leader.chart()
                     ? frameAround(*flame.stacks(), *leader.chart()->trace, leader.selected())
                     : none);
    showDetails();
    emit subjectChanged();
}

void TracePage::followStacks() {
    const std::uint32_t frame = m_shares->flame().selected();
    const bool isEventSelected = m_timelines->leader().selected() != none;
    if (frame != none && !isEventSelected && !m_lighting.takesName)
        return lightFrame(frame);
    light(m_lighting.takesName ? m_lighting : Lighting());
    followSelection();
}

void TracePage::showDetails() {
    const Timeline& leader = m_timelines->leader();
    const FlameGraph& flame = m_shares->flame();
    showLines(*m_details, leader.selected() != none
                              ? describeSlice(*leader.chart()->trace, leader.selected(), m_timelines->counterpartText())
                          : flame.selected() != none ? describeFrame(*flame.stacks(), flame.selected())
                          : m_timelines->isHidden()  ? tr("Click a frame for its details\nA double click zooms to it.")
                                                     : tr("Click an event or a frame\n"
                                                           "Ctrl+wheel, W and S zoom.\n"
                                                           "A drag, A and D pan.\n"
                                                           "Shift+drag totals a range of time.\n"
                                                           "A row or a frame lights up its events.\n"
                                                           "F8 visits them."));
}

} // namespace ts::gui
