#include "app/gui/trace/Timelines.h"

#include "app/gui/shell/Controls.h"
#include "app/gui/traceplots/Description.h"
#include "app/gui/traceplots/TimeBars.h"
#include "core/traces/Counterpart.h"

#include <QScopedValueRollback>

namespace ts::gui {
namespace {

Interval movedBy(const Interval& times, double shift) {
    return {times.low + shift, times.high + shift};
}

} // namespace

Timelines::Timelines() {
    setProperty("isFigure", true);
    QVBoxLayout* layout = tightColumn(this);
    layout->addWidget(new OverviewStrip(m_timelines));
    for (std::size_t side = 0; side < m_timelines.size(); ++side) {
        Timeline* timeline = m_timelines[side];
        timeline->setObjectName(side == 0 ? "upperTimeline" : "lowerTimeline");
        layout->addWidget(timeline, side == 0 ? 12 : 13); // the lower one has the axis's label
        connect(timeline, &Timeline::viewChanged, this, [this, side] { followView(side); });
        connect(&timeline->scrollBar(), &QScrollBar::valueChanged, this, [this, side](int value) {
            if (m_isFollowing || !isLinked())
                return;
            const QScopedValueRollback following(m_isFollowing, true);
            at(1 - side).scrollBar().setValue(value);
        });
        connect(timeline, &Timeline::selectionChanged, this, [this, side] { followSelection(side); });
        connect(timeline, &Timeline::aboutToFit, this, [this, side] { shiftBy(m_restingShift, side); });
        connect(timeline, &Timeline::framed, this, [this, side, timeline] {
            if (timeline->selected() != traces::none &&
                timeline->view().contains(timeline->chart()->extentOf(timeline->selected()).low))
                lineUp(side);
        });
        connect(timeline, &Timeline::rangeChosen, this, [this, side] {
            at(1 - side).setRange({});
            emit rangeChosen(side);
        });
        connect(timeline, &Timeline::activated, this, &Timelines::activated);
        connect(timeline, &Timeline::hovered, this, &Timelines::hovered);
    }
}

void Timelines::setSides(const std::vector<TraceSide>& sides) {
    setCharts({});
    const auto hasTrace = [&](std::size_t side) { return side < sides.size() && sides[side].profile->trace; };
    for (std::size_t side = 0; side < m_timelines.size(); ++side) {
        at(side).setVisible(hasTrace(side));
        if (!hasTrace(side))
            continue;
        const traces::Profile& profile = *sides[side].profile;
        const QString role = sides.size() == 1 ? QString() : side == 0 ? tr("Baseline: ") : tr("Target: ");
        at(side).setTitle(
            role + shown(sides[side].name) +
                (profile.ranks.size() > 1 ? tr(", rank %1").arg(profile.ranks[profile.chosen].rank) : QString()),
            rolePen(sides[side].role));
        at(side).setNote(tr("Laying out the timeline…"));
    }
    at(0).setLabelled(!hasTrace(1));
    at(1).setLegend(hasTrace(0) ? std::vector<LegendEntry>() : at(0).legend());
    m_leader = hasTrace(1) && !hasTrace(0) ? 1 : 0;
    setVisible(hasTrace(0) || hasTrace(1));
}

void Timelines::setCharts(const std::vector<ChartPtr>& charts) {
    {
        const QScopedValueRollback following(m_isFollowing, true);
        m_shift = m_restingShift = 0;
        for (std::size_t side = 0; side < m_timelines.size(); ++side) {
            const ChartPtr chart = side < charts.size() ? charts[side] : nullptr;
            at(side).setNote(chart && chart->sections.empty() ? tr("The trace has no events to draw") : QString());
            at(side).setChart(chart);
        }
    }
    leader().fit();
    emit selectionChanged();
}

Timeline& Timelines::inHand() const {
    return at(1 - m_leader).hasFocus() ? at(1 - m_leader) : leader();
}

QString Timelines::counterpartText() const {
    if (!isLinked() || leader().selected() == traces::none)
        return {};
    const Timeline& other = at(1 - m_leader);
    const QString whose = m_leader == 0 ? tr("The target") : tr("The baseline");
    if (other.selected() == traces::none)
        return tr("%1 has no such event").arg(whose);
    const auto lengthIn = [this](std::size_t side) { return at(side).chart()->extentOf(at(side).selected()).length(); };
    QString text = tr("Baseline %1, target %2 (%3)")
                       .arg(timeText(lengthIn(0)), timeText(lengthIn(1)), changeText(lengthIn(0), lengthIn(1)));
    if (const std::string& name = other.chart()->trace->nameOf(other.selected());
        name != leader().chart()->trace->nameOf(leader().selected()))
        text += '\n' + tr("%1 has %2 in its place").arg(whose, shown(traces::briefName(name)).left(80));
    return text;
}

void Timelines::shiftBy(double shift, std::size_t kept) {
    if (m_isFollowing || !isLinked())
        return;
    Interval limits = at(0).chart()->bounds;
    const Interval& other = at(1).chart()->bounds;
    m_shift = std::clamp(shift, other.low - limits.high, other.high - limits.low);
    limits.include(movedBy(other, -m_shift));
    {
        const QScopedValueRollback following(m_isFollowing, true);
        at(0).setLimits(limits);
        at(1).setLimits(movedBy(limits, m_shift));
    }
    followView(kept);
}

void Timelines::followView(std::size_t side) {
    if (m_isFollowing || !isLinked())
        return;
    const QScopedValueRollback following(m_isFollowing, true);
    at(1 - side).setView(movedBy(at(side).view(), side == 0 ? m_shift : -m_shift));
}

void Timelines::lineUp(std::size_t kept) {
    if (at(0).selected() != traces::none && at(1).selected() != traces::none)
        shiftBy(at(1).chart()->extentOf(at(1).selected()).low - at(0).chart()->extentOf(at(0).selected()).low, kept);
}

void Timelines::followSelection(std::size_t side) {
    if (m_isFollowing)
        return;
    m_leader = side;
    if (isLinked()) {
        Timeline& other = at(1 - side);
        const traces::SliceId found =
            leader().selected() == traces::none
                ? traces::none
                : counterpartOf(*leader().chart()->trace, leader().selected(), *other.chart()->trace);
        {
            const QScopedValueRollback following(m_isFollowing, true);
            other.select(found);
            if (found != traces::none)
                other.scrollTo(found);
        }
        if (found != traces::none) {
            if (const Interval times = other.chart()->extentOf(found);
                times.low > other.view().high || times.high < other.view().low)
                lineUp(side);
        }
    }
    emit selectionChanged();
}

void Timelines::showStep(const std::array<std::optional<Interval>, 2>& times) {
    m_restingShift = times[0] && times[1] ? times[1]->low - times[0]->low : 0;
    at(0).setRange(times[0]);
    at(1).setRange(times[1]);
    leader().fit();
    // The longer one, so that both are seen whole.
    const std::size_t side = times[1] && (!times[0] || times[1]->length() > times[0]->length()) ? 1 : 0;
    if (!times[side])
        return;
    {
        const QScopedValueRollback following(m_isFollowing, true);
        at(side).frame(*times[side]);
    }
    followView(side);
}

void Timelines::frameSelection() {
    Timeline& other = at(1 - m_leader);
    if (leader().selected() == traces::none)
        return (other.range() && !leader().range() ? other : leader()).frameSelection();
    lineUp(m_leader);
    leader().frameSelection(other.selected() == traces::none ? 0 : other.chart()->extentOf(other.selected()).length());
}

} // namespace ts::gui
