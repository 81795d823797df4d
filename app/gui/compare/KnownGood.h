#pragma once

#include "app/gui/compare/LiveComparison.h"

#include <QComboBox>

namespace ts::gui {

/// Chooses a third dump that is known to be sound, and measures it against the baseline. It is hidden without one.
class KnownGood : public QComboBox {
    Q_OBJECT

public:
    explicit KnownGood(Session& session);

    /// Null until a run is chosen and measured.
    const std::shared_ptr<const Comparison>& comparison() const { return m_comparison; }

signals:
    void changed();

private:
    void followSources();
    void measure();

    Session& m_session;
    std::vector<DumpPtr> m_offered;
    std::shared_ptr<const Comparison> m_comparison;
    LatestJob m_job;
};

} // namespace ts::gui
