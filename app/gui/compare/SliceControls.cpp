#include "app/gui/compare/SliceControls.h"

#include "app/gui/shell/Controls.h"

namespace ts::gui {

SliceControls::SliceControls(PairView& view)
    : m_view(view), m_rows(comboBox("rowAxis", {}, tr("The dimension drawn downwards"))),
      m_columns(comboBox("columnAxis", {}, tr("The dimension drawn across"))) {
    m_grid->setContentsMargins(8, 2, 8, 2);
    m_grid->setHorizontalSpacing(18);
    m_grid->setVerticalSpacing(3);
    m_grid->addLayout(row({plainLabel(tr("Rows")), m_rows, plainLabel(tr("Columns")), m_columns}, {}), 0, 0);
    m_grid->setColumnStretch(1, 1);
    m_grid->setColumnStretch(2, 1);
    connect(m_rows, &QComboBox::activated, this,
            [this] { draw(&Slice::rowAxis, &Slice::columnAxis, m_rows->currentData().toInt()); });
    connect(m_columns, &QComboBox::activated, this,
            [this] { draw(&Slice::columnAxis, &Slice::rowAxis, m_columns->currentData().toInt()); });
    connect(&view, &PairView::cellsChanged, this, &SliceControls::follow);
    follow();
}

void SliceControls::follow() {
    const Slice slice = m_view.subject().hasCells() ? m_view.slice() : Slice();
    if (slice.shape != m_built.shape || slice.rowAxis != m_built.rowAxis || slice.columnAxis != m_built.columnAxis) {
        m_built = slice;
        rebuild();
    }
    setEnabled(!slice.isVector());
    for (const AxisControls& controls : m_others) {
        const Index index = slice.indices[controls.axis];
        const QSignalBlocker quietSlider(controls.slider);
        const QSignalBlocker quietSpin(controls.spin);
        controls.all->setChecked(index == Slice::all);
        controls.slider->setEnabled(index != Slice::all);
        controls.spin->setEnabled(index != Slice::all);
        if (index != Slice::all) {
            controls.slider->setValue(static_cast<int>(index));
            controls.spin->setValue(static_cast<int>(index));
        }
    }
}

void SliceControls::rebuild() {
    for (const auto& [box, drawn] : {std::pair(m_rows, m_built.rowAxis), std::pair(m_columns, m_built.columnAxis)}) {
        box->clear();
        for (int axis = 0; drawn != Pooling::noAxis && axis < std::ssize(m_built.shape); ++axis)
            if (m_built.shape[axis] > 1)
                box->addItem(tr("dim %1 (%2)").arg(axis).arg(m_built.shape[axis]), axis);
        if (box->count() == 0)
            box->addItem("–", drawn);
        box->setCurrentIndex(box->findData(drawn));
    }
    for (const AxisControls& controls : std::exchange(m_others, {}))
        delete controls.group;
    QWidget* previous = m_columns;
    for (const int axis : m_built.otherAxes()) {
        const auto place = static_cast<int>(m_others.size());
        const AxisControls& controls = m_others.emplace_back(makeControls(axis));
        m_grid->addWidget(controls.group, place / 2, 1 + place % 2);
        for (QWidget* next : std::initializer_list<QWidget*>{controls.slider, controls.spin, controls.all})
            setTabOrder(std::exchange(previous, next), next);
    }
}

SliceControls::AxisControls SliceControls::makeControls(int axis) {
    const AxisControls controls{axis, new QWidget, new QSlider(Qt::Horizontal), new QSpinBox, new QCheckBox(tr("all"))};
    const auto last = static_cast<int>(std::min<Index>(m_built.shape[axis] - 1, std::numeric_limits<int>::max()));
    const QString name = tr("dim %1").arg(axis);
    controls.slider->setRange(0, last);
    controls.slider->setPageStep(std::max(last / 10, 1));
    controls.slider->setAccessibleName(name);
    controls.spin->setRange(0, last);
    controls.spin->setKeyboardTracking(false);
    controls.spin->setAlignment(Qt::AlignRight);
    controls.spin->setAccessibleName(name);
    controls.spin->setObjectName(QString("index%1").arg(axis));
    controls.all->setObjectName(QString("all%1").arg(axis));
    controls.all->setToolTip(tr("Pool across this dimension: each cell shows its most extreme value"));
    controls.group->setLayout(row({plainLabel(name), controls.slider, controls.spin, controls.all}, {}));
    connect(controls.slider, &QSlider::valueChanged, this, [this, axis](int index) { setIndex(axis, index); });
    connect(controls.spin, &QSpinBox::valueChanged, this, [this, axis](int index) { setIndex(axis, index); });
    connect(controls.all, &QCheckBox::clicked, this,
            [this, controls](bool all) { setIndex(controls.axis, all ? Slice::all : controls.spin->value()); });
    return controls;
}

void SliceControls::draw(int Slice::* chosen, int Slice::* other, int axis) {
    Slice slice = m_view.slice();
    if (slice.*other == axis)
        slice.*other = slice.*chosen;
    slice.*chosen = axis;
    m_view.setSlice(slice);
}

void SliceControls::setIndex(int axis, Index index) {
    Slice slice = m_view.slice();
    slice.indices[axis] = index;
    m_view.setSlice(slice);
}

void SliceControls::step(int by) {
    for (std::size_t place = m_others.size(); place-- > 0;)
        if (!m_others[place].all->isChecked())
            return m_others[place].spin->setValue(m_others[place].spin->value() + by);
}

} // namespace ts::gui
