#pragma once

#include "app/gui/shell/Controls.h"
#include "app/gui/shell/Session.h"

namespace ts::gui {

/// Chooses between the values of quantised weights and their stored parts. It is there only while a dump has some.
/// Make it before the pages, so that they start with the choice that it makes for new sources.
class WeightsSwitch : public QWidget {
    Q_OBJECT

public:
    explicit WeightsSwitch(Session& session);

private:
    /// Of the baseline and the target, those that have such weights.
    std::vector<DumpPtr> quantisedDumps() const;
    void choose(Dequantising choice);
    void refresh();

    Session& m_session;
    QComboBox* m_choice =
        comboBox("weightsSwitch", {}, tr("Show a quantised weight as its values, or as its codes and scales"));
};

} // namespace ts::gui
