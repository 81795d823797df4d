#pragma once

#include "app/gui/shell/Session.h"

#include <QComboBox>

namespace ts::gui {

/// Chooses a third dump as the comparison's known-good run. It is hidden while there is none to choose.
class KnownGood : public QComboBox {
    Q_OBJECT

public:
    explicit KnownGood(Session& session);

private:
    void offer();

    Session& m_session;
    std::vector<std::optional<std::string>> m_paths;
};

} // namespace ts::gui
