#pragma once

#include "app/gui/compare/ComparisonRun.h"

#include <QComboBox>

namespace ts::gui {

/// Chooses a third dump that is known to be sound, and measures it against the baseline. It is hidden without one.
class KnownGood : public QComboBox {
    Q_OBJECT

public:
    explicit KnownGood(Session& session);

    /// That run's figure in a column of the pair table for each of these rows, or NaN; none if no run is chosen.
    std::vector<double> figuresFor(const std::vector<PairRow>& rows, std::string_view key) const;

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
