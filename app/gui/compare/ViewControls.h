#pragma once

#include "app/gui/shell/Controls.h"
#include "app/gui/views/Scene.h"

#include <QCheckBox>
#include <QSpinBox>

namespace ts::gui {

/// The controls of the view that is on show.
class ViewControls : public QWidget {
    Q_OBJECT

public:
    /// It edits these choices.
    explicit ViewControls(ViewChoices& choices);

    void follow(View view, const Scene& scene);

signals:
    void changed();

private:
    void followHeads(const Scene& scene);

    ViewChoices& m_choices;
    QComboBox* m_colouring =
        comboBox("overviewColour", {tr("Colour by error"), tr("Colour by cause")}, tr("What colours the parts"));
    QComboBox* m_measure =
        comboBox("overviewMeasure", {tr("RMS"), tr("Max |x|"), tr("NaN and Inf")}, tr("What colours the parts"));
    QComboBox* m_headAxis = comboBox("headAxis", {}, tr("The dimension that is cut"));
    QSpinBox* m_headSize = new QSpinBox;
    QComboBox* m_headChannel =
        comboBox("headChannel", {tr("Baseline"), tr("Target"), tr("Difference")}, tr("What the small maps show"));
    QCheckBox* m_sortsHeads = new QCheckBox(tr("Largest first"));
    QComboBox* m_line =
        comboBox("lineAxis", {tr("The crosshair's row"), tr("The crosshair's column")}, tr("What is drawn"));
    QComboBox* m_over = comboBox("stepsOver", {tr("Over the steps"), tr("Over the layers")}, tr("What runs along x"));
    QCheckBox* m_sortsTokens = new QCheckBox(tr("Other choices and largest KL first"));
    ElidedLabel* m_help = new ElidedLabel("viewHelp");
};

} // namespace ts::gui
