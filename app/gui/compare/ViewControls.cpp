#include "app/gui/compare/ViewControls.h"

#include "app/gui/views/HeadsView.h"
#include "app/gui/views/SeriesViews.h"

namespace ts::gui {

ViewControls::ViewControls(ViewChoices& choices) : m_choices(choices) {
    m_headSize->setObjectName("headSize");
    m_headSize->setAccessibleName(tr("The indices in each map"));
    m_headSize->setPrefix(tr("into groups of "));
    m_headSize->setKeyboardTracking(false);
    m_sortsHeads->setObjectName("sortHeads");
    m_sortsTokens->setObjectName("sortTokens");
    m_help->setElideMode(Qt::ElideRight);
    m_help->setMinimumHeight(m_line->sizeHint().height());
    setLayout(row({m_colouring, m_measure, m_headAxis, m_headSize, m_headChannel, m_sortsHeads, m_line, m_over,
                   m_sortsTokens, nullptr, m_help}));

    for (QWidget* control : findChildren<QWidget*>(Qt::FindDirectChildrenOnly))
        control->setVisible(control == m_help);

    const auto whenSet = [this](auto* control, auto signal, auto take) {
        connect(control, signal, this, [this, take](int value) {
            take(m_choices, value);
            emit changed();
        });
    };
    whenSet(m_colouring, &QComboBox::activated, [](ViewChoices& own, int index) { own.byCause = index == 1; });
    whenSet(m_measure, &QComboBox::activated,
            [](ViewChoices& own, int index) { own.measure = static_cast<Measure>(index + 1); });
    whenSet(m_headAxis, &QComboBox::activated, [this](ViewChoices& own, int) {
        own.heads = {m_headAxis->currentData().toInt(), m_headAxis->currentData(Qt::UserRole + 1).toLongLong()};
    });
    whenSet(m_headSize, &QSpinBox::valueChanged,
            [this](ViewChoices& own, int size) { own.heads = {m_headAxis->currentData().toInt(), size}; });
    whenSet(m_headChannel, &QComboBox::activated,
            [](ViewChoices& own, int index) { own.headChannel = allChannels[index]; });
    whenSet(m_sortsHeads, &QCheckBox::clicked, [](ViewChoices& own, int sorts) { own.sortsHeads = sorts != 0; });
    whenSet(m_line, &QComboBox::activated, [](ViewChoices& own, int index) { own.drawsColumn = index == 1; });
    whenSet(m_over, &QComboBox::activated, [](ViewChoices& own, int index) { own.overLayers = index == 1; });
    whenSet(m_sortsTokens, &QCheckBox::clicked, [](ViewChoices& own, int sorts) { own.sortsTokens = sorts != 0; });
}

void ViewControls::follow(View view, const Scene& scene) {
    const bool isAlone = scene.roster.isAlone();
    const bool cuts = view == View::Heads && scene.lackOfValues().isEmpty() && scene.subject.first->count() > 1;
    m_colouring->setVisible(view == View::Overview && !isAlone);
    m_measure->setVisible(view == View::Overview && isAlone);
    for (QWidget* control : std::initializer_list<QWidget*>{m_headAxis, m_headSize, m_sortsHeads})
        control->setVisible(cuts);
    m_headChannel->setVisible(cuts && scene.subject.second);
    m_line->setVisible(view == View::Lines && !scene.slice.isVector());
    m_over->setVisible(view == View::Steps);
    m_sortsTokens->setVisible(view == View::Logits && !isAlone);

    m_colouring->setCurrentIndex(m_choices.byCause ? 1 : 0);
    m_measure->setCurrentIndex(static_cast<int>(m_choices.measure) - 1);
    m_headChannel->setCurrentIndex(static_cast<int>(m_choices.headChannel));
    m_sortsHeads->setChecked(m_choices.sortsHeads);
    m_line->setCurrentIndex(m_choices.drawsColumn ? 1 : 0);
    m_over->setCurrentIndex(view == View::Steps && goesOverLayers(scene) ? 1 : 0);
    m_sortsTokens->setChecked(m_choices.sortsTokens);
    if (cuts)
        followHeads(scene);
    const std::array helps{tr("Click a cell to select it; a double click opens its maps"),
                           QString(),
                           tr("Click, scroll or use the arrows to move"),
                           tr("A double click opens the maps"),
                           tr("Click to move the crosshair; the wheel zooms"),
                           tr("Click a point to select it"),
                           isAlone ? QString() : tr("Bold tokens differ between the sides")};
    m_help->setText(helps[static_cast<std::size_t>(view)], &Ink::faint);
}

void ViewControls::followHeads(const Scene& scene) {
    const Heads heads = headsIn(scene);
    const Shape& shape = scene.slice.shape;
    m_headAxis->clear();
    for (int axis = 0; axis < std::ssize(shape); ++axis) {
        if (shape[axis] == 1)
            continue;
        m_headAxis->addItem(tr("Cut dim %1 (%2)").arg(axis).arg(shape[axis]), axis);
        const qlonglong usual = !scene.slice.isDrawn(axis) ? 1
                                : shape[axis] >= 128       ? scene.anatomy->headSize.value_or(64)
                                                           : divideUp(shape[axis], 8);
        m_headAxis->setItemData(m_headAxis->count() - 1, usual, Qt::UserRole + 1);
    }
    m_headAxis->setCurrentIndex(m_headAxis->findData(heads.axis));
    const QSignalBlocker quiet(m_headSize);
    m_headSize->setRange(
        1, static_cast<int>(std::clamp<Index>(shape[heads.axis] - 1, heads.size, std::numeric_limits<int>::max())));
    m_headSize->setValue(static_cast<int>(heads.size));
}

} // namespace ts::gui
