#pragma once

#include "app/gui/compare/LiveComparison.h"
#include "app/gui/shell/Controls.h"

namespace ts::gui {

/// What the command line prints beside its verdict: the plain values, the logits, and what is left out of the figures.
/// It is hidden while there is nothing to say.
class RemarksLine : public QWidget {
    Q_OBJECT

public:
    explicit RemarksLine(LiveComparison& live);

private:
    void refresh();
    void listPlainValues();

    const LiveComparison& m_live;
    ElidedLabel* m_plain = new ElidedLabel("plainValues");
    QToolButton* m_list = toolButton("listPlainValues", tr("List them…"), tr("Show the plain values in a table"));
    QWidget* m_plainLine = new QWidget;
    ElidedLabel* m_logits = new ElidedLabel("logits");
    ElidedLabel* m_remarks = new ElidedLabel("remarks");
    LatestJob m_job;
};

} // namespace ts::gui
