#pragma once

#include "app/gui/tensorplots/PairView.h"

#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QSlider>
#include <QSpinBox>

namespace ts::gui {

/// Chooses the two drawn dimensions, and an index or "all" for each other.
class SliceControls : public QWidget {
    Q_OBJECT

public:
    explicit SliceControls(PairView& view);

    /// Moves along the last dimension that is held at an index.
    void step(int by);

private:
    struct AxisControls {
        int axis;
        QWidget* group;
        QSlider* slider;
        QSpinBox* spin;
        QCheckBox* all;
    };

    void follow();
    void rebuild();
    AxisControls makeControls(int axis);
    void draw(int Slice::* chosen, int Slice::* other, int axis);
    void setIndex(int axis, Index index);

    PairView& m_view;
    QComboBox* m_rows;
    QComboBox* m_columns;
    QGridLayout* m_grid = new QGridLayout(this);
    std::vector<AxisControls> m_others;
    /// What the controls were built for, less the indices.
    Slice m_built;
};

} // namespace ts::gui
