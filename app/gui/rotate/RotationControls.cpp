#include "app/gui/rotate/RotationControls.h"

namespace ts::gui {
namespace {

void addItem(QComboBox& box, const QString& text, Index value) {
    box.addItem(text, static_cast<qlonglong>(value));
}

/// Adds the value, under `text`, if the box lacks it.
void selectValue(QComboBox& box, Index value, const QString& text) {
    if (box.findData(static_cast<qlonglong>(value)) < 0)
        addItem(box, text, value);
    box.setCurrentIndex(box.findData(static_cast<qlonglong>(value)));
}

} // namespace

RotationControls::RotationControls()
    : m_kind(comboBox("kind", {}, tr("auto takes the largest block that needs no padding; the others pad"))),
      m_axis(comboBox("axis", {}, tr("The dimension whose channels are mixed"))),
      m_block(comboBox("block", {}, tr("How many channels are mixed with each other"))),
      m_quant(comboBox("quant", {}, tr("The format whose error is measured"))),
      m_group(comboBox("group", {}, tr("What shares one scale"))) {
    for (const RotationKind& kind : rotationKinds)
        addItem(*m_kind, shown(kind.name), kind.family);
    for (const QuantFormat& format : quantFormats)
        m_quant->addItem(shown(format.name));
    m_quant->setCurrentIndex(static_cast<int>(m_options.quant - quantFormats.data()));
    addItem(*m_group, tr("per tensor"), Quantiser::wholeTensor);
    addItem(*m_group, tr("per row"), RotationOptions::eachRow);
    for (const int group : {256, 128, 64, 32, 16})
        addItem(*m_group, tr("per %1").arg(group), group);
    m_signs->setObjectName("signs");
    m_seed->setObjectName("seed");
    m_seed->setRange(0, std::numeric_limits<int>::max());
    m_seed->setFixedWidth(fontMetrics().height() * 4);
    m_seed->setToolTip(tr("The seed of the signs"));
    m_seed->setAccessibleName(m_seed->toolTip());
    setLayout(row({plainLabel(tr("Kind")), m_kind, plainLabel(tr(" Axis")), m_axis, plainLabel(tr(" Block")), m_block,
                   m_signs, m_seed, nullptr, plainLabel(tr("Quantise")), m_quant, m_group}));
    offer({});

    for (QComboBox* box : {m_kind, m_axis, m_block, m_quant, m_group})
        connect(box, &QComboBox::activated, this, &RotationControls::take);
    connect(m_signs, &QCheckBox::toggled, this, &RotationControls::take);
    connect(m_seed, &QSpinBox::valueChanged, this, &RotationControls::take);
}

void RotationControls::offer(const Shape& shape) {
    m_shape = shape;
    const Index rank = std::ssize(shape);
    m_axis->clear();
    for (Index axis = 0; axis < rank; ++axis)
        addItem(*m_axis, tr("dim %1 (%2)").arg(axis).arg(shape[axis]), axis == m_options.axis ? axis : axis - rank);
    selectValue(*m_axis, m_options.axis, tr("dim %1").arg(m_options.axis));

    m_block->clear();
    addItem(*m_block, m_options.family == 0 ? tr("largest") : tr("whole row"), 0);
    if (m_options.axis >= -rank && m_options.axis < rank)
        for (const Index block : exactBlocks(shape[(rank + m_options.axis) % rank], m_options.family))
            addItem(*m_block, QString::number(block), block);
    selectValue(*m_block, m_options.block.value_or(0), QString::number(m_options.block.value_or(0)));

    const bool fixed = m_options.quant->fixesGroup();
    const Index group = fixed ? m_options.quant->quantiser.group : m_options.group;
    selectValue(*m_group, group, tr("per %1").arg(group));
    m_group->setEnabled(!fixed);
    m_seed->setEnabled(m_signs->isChecked());
}

void RotationControls::setOptions(const RotationOptions& options) {
    if (std::exchange(m_options, options) == options)
        return;
    const QSignalBlocker quietSigns(m_signs);
    const QSignalBlocker quietSeed(m_seed);
    m_kind->setCurrentIndex(m_kind->findData(options.family));
    m_quant->setCurrentIndex(static_cast<int>(options.quant - quantFormats.data()));
    m_signs->setChecked(options.seed.has_value());
    m_seed->setValue(shownSeed());
    offer(Shape(m_shape));
}

int RotationControls::shownSeed() const {
    return static_cast<int>(std::min<std::uint64_t>(m_options.seed.value_or(0), m_seed->maximum()));
}

void RotationControls::take() {
    const RotationOptions before = m_options;
    m_options.family = m_kind->currentData().toInt();
    m_options.axis = m_axis->currentData().toLongLong();
    m_options.block =
        m_block->currentIndex() > 0 ? std::optional<Index>(m_block->currentData().toLongLong()) : std::nullopt;
    if (!m_signs->isChecked())
        m_options.seed.reset();
    else if (!m_options.seed || m_seed->value() != shownSeed())
        m_options.seed = m_seed->value();
    m_options.quant = &quantFormats[m_quant->currentIndex()];
    if (m_group->isEnabled())
        m_options.group = m_group->currentData().toLongLong();
    offer(Shape(m_shape));
    if (m_options != before)
        emit changed();
}

} // namespace ts::gui
