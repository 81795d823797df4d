#pragma once

#include "app/gui/shell/Controls.h"
#include "core/rotate/RotationOptions.h"

#include <QCheckBox>
#include <QSpinBox>

namespace ts::gui {

/// The kind, axis, block, signs and quantiser.
class RotationControls : public QWidget {
    Q_OBJECT
public:
    RotationControls();

    const RotationOptions& options() const { return m_options; }
    void setOptions(const RotationOptions& options);
    /// Offers this tensor's axes and blocks. A choice that does not suit it stays, as it applies to the other tensors
    /// too.
    void offer(const Shape& shape);

signals:
    /// By the user.
    void changed();

private:
    /// A seed from a flag can be larger than the box holds.
    int shownSeed() const;
    void take();

    RotationOptions m_options{.quant = usualQuantFormat};
    Shape m_shape;
    QComboBox* m_kind;
    QComboBox* m_axis;
    QComboBox* m_block;
    QCheckBox* m_signs = new QCheckBox(tr("Random signs"));
    QSpinBox* m_seed = new QSpinBox;
    QComboBox* m_quant;
    QComboBox* m_group;
};

} // namespace ts::gui
