#pragma once

#include "app/gui/compare/LiveComparison.h"
#include "app/gui/compare/SavedHistograms.h"
#include "app/gui/shell/Controls.h"
#include "app/gui/tensorview/DistributionPanel.h"

#include <QScrollArea>

namespace ts::gui {

/// The right column of the Compare page: what the selected row is, its figures and hints, its note and its
/// distributions.
class Inspector : public QScrollArea {
    Q_OBJECT

public:
    Inspector(LiveComparison& live, PairView& view);

    void showRow(std::optional<std::size_t> at);
    void showNote(const QString& text);
    DistributionPanel& distributions() { return *m_distributions; }

signals:
    void noteEdited(const QString& text);

private:
    const LiveComparison& m_live;
    ElidedLabel* m_kind = new ElidedLabel("pairKind");
    ElidedLabel* m_error = new ElidedLabel("pairError");
    ElidedLabel* m_partner = new ElidedLabel("pairPartner");
    ElidedLabel* m_hints = new ElidedLabel("pairHints");
    ElidedLabel* m_figures = new ElidedLabel("pairFigures");
    QToolButton* m_more = toolButton("moreFigures", tr("More"), tr("Show the other figures of this pair"));
    QLineEdit* m_note = new QLineEdit;
    DistributionPanel* m_distributions;
    SavedHistograms* m_savedHistograms = new SavedHistograms;
};

} // namespace ts::gui
