#pragma once

#include "app/gui/trace/OverviewStrip.h"
#include "core/investigation/TraceSides.h"

namespace ts::gui {

/// The timeline of one trace, or the baseline's above the target's, below their overview. Two pan and zoom together,
/// and an event that is selected in one has its counterpart selected in the other. Sides count as the page's do.
class Timelines : public QWidget {
    Q_OBJECT
public:
    Timelines();

    /// Names and shows those that have a trace, as yet without their charts.
    void setSides(const std::vector<TraceSide>& sides);
    /// One for each side; null where it has no trace.
    void setCharts(const std::vector<ChartPtr>& charts);
    const std::array<Timeline*, 2>& both() const { return m_timelines; }
    Timeline& at(std::size_t side) const { return *m_timelines[side]; }
    /// The one in which an event was last selected.
    Timeline& leader() const { return at(m_leader); }
    std::size_t leadingSide() const { return m_leader; }
    /// The one with the focus, or else the leader.
    Timeline& inHand() const;
    bool isLinked() const { return at(0).chart() && at(1).chart(); }
    /// How the selected event compares with its counterpart; empty unless the timelines are linked.
    QString counterpartText() const;

    /// The target's time at the place of the baseline's 0.
    double shift() const { return m_shift; }
    void setShift(double shift) { shiftBy(shift, m_leader); }
    /// Marks and frames a step in each side that has it, and lines up their starts. Without any, shows everything.
    void showStep(const std::array<std::optional<Interval>, 2>& times);
    /// Frames the selection, or else the range, with the counterpart right above or below it.
    void frameSelection();

signals:
    void selectionChanged();
    /// The user has dragged out a range in this side, and the other has none.
    void rangeChosen(std::size_t side);
    void activated();
    void hovered(const QString& text);

private:
    /// The view of the side `kept` stays.
    void shiftBy(double shift, std::size_t kept);
    void followView(std::size_t side);
    void followSelection(std::size_t side);
    /// Moves the other side so that the two selected events start at the same place.
    void lineUp(std::size_t kept);

    std::array<Timeline*, 2> m_timelines{new Timeline, new Timeline};
    std::size_t m_leader = 0;
    double m_shift = 0;
    /// That of the step, to which fitting returns.
    double m_restingShift = 0;
    /// A timeline is being changed from here, and not by the user.
    bool m_isFollowing = false;
};

} // namespace ts::gui
