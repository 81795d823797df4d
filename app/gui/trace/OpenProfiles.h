#pragma once

#include "app/gui/plots/Plot.h"
#include "app/gui/shell/Session.h"

namespace ts::gui {

/// The baseline's and the target's traces, at the chosen rank.
class OpenProfiles : public QObject {
    Q_OBJECT
public:
    struct Side {
        QString name;
        Pen pen;
        traces::ProfilePtr profile;

        bool operator==(const Side&) const = default;
    };

    explicit OpenProfiles(Session& session);

    /// None, one or two.
    const std::vector<Side>& sides() const { return m_sides; }
    /// A side that lacks it keeps its lowest.
    void chooseRank(std::int64_t rank);

signals:
    void changed();

private:
    void followSources();

    Session& m_session;
    /// As the sources have them.
    std::vector<Side> m_given;
    std::vector<Side> m_sides;
    LatestJob m_job;
};

} // namespace ts::gui
