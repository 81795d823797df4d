#pragma once

#include "app/gui/shell/Controls.h"
#include "app/gui/shell/Session.h"
#include "app/gui/trace/Listing.h"
#include "app/gui/traceplots/FlameGraph.h"

#include <QTabBar>

namespace ts::gui {

/// Where the time of a listing goes: a flame graph or bars, behind two tabs.
class SharesPanel : public QWidget {
    Q_OBJECT
public:
    explicit SharesPanel(Session& session);

    /// With the name and colour of each of its studies; `scope` says which part of them is counted, unless all is.
    void setListing(const TraceListing& listing, const std::vector<std::pair<QString, Pen>>& sides,
                    const QString& scope);
    void setStale();
    /// In the place of both plots.
    void showNote(const QString& note);
    bool isBusy() const { return m_job.isRunning(); }

    FlameGraph& flame() const { return *m_flame; }
    Plot* shownPlot() const;
    QTabBar& tabs() { return *m_tabs; }
    QComboBox& clock() { return *m_clock; }

signals:
    /// The flame graph has other stacks.
    void restacked();

private:
    void restack();

    QTabBar* m_tabs = new QTabBar;
    QComboBox* m_clock;
    FlameGraph* m_flame = new FlameGraph;
    TimeBars* m_bars = new TimeBars;
    std::vector<traces::StudyPtr> m_studies;

    QString m_whose;
    LatestJob m_job;
};

} // namespace ts::gui
