#pragma once

#include "app/gui/compare/PairList.h"
#include "app/gui/plots/ErrorStrip.h"

namespace ts::gui {

/// Across the top of the Compare page: the verdict, the remarks, and the strip with a bar for each row.
class VerdictPanel : public QWidget {
    Q_OBJECT

public:
    VerdictPanel(LiveComparison& live, PairList& list);

    void askForTolerance();

signals:
    void originWanted();

private:
    void offerFigures();
    void findVerdict();
    void showVerdict(const Cell& headline);
    void showStrip();

    LiveComparison& m_live;
    PairList& m_list;
    ElidedLabel* m_verdict = new ElidedLabel("origin");
    QToolButton* m_toOrigin = toolButton("toOrigin", tr("Show"), tr("Show the pair where the error enters (Ctrl+I)"));
    QComboBox* m_figure = comboBox("stripMetric", {}, tr("The figure that the bars show"));
    ErrorStrip* m_strip = new ErrorStrip;
    LatestJob m_verdictJob{m_live.session().jobs()};
    LatestJob m_stripJob{m_live.session().jobs()};
};

} // namespace ts::gui
