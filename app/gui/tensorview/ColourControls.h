#pragma once

#include "app/gui/tensorplots/PairView.h"

#include <QCheckBox>
#include <QComboBox>

namespace ts::gui {

/// Chooses the maps' scale, colours and range.
class ColourControls : public QWidget {
    Q_OBJECT

public:
    explicit ColourControls(PairView& view);

    const ColourChoice& choice() const { return m_choice; }
    /// Takes the scale and the range.
    void setChoice(const ColourChoice& choice);
    void toggleLog();
    /// The choice of colours is hidden while every map is signed.
    void setRampInUse(bool used) { m_ramp->setVisible(used); }

signals:
    void changed();

private:
    void chooseRange(ColourChoice::Range range);
    QString acceptTypedRange(const QString& text);

    PairView& m_view;
    ColourChoice m_choice;
    QComboBox* m_scale;
    QComboBox* m_ramp;
    QComboBox* m_range;
    QCheckBox* m_lock = new QCheckBox(tr("Lock"));
};

} // namespace ts::gui
