#pragma once

#include "app/gui/shell/Session.h"
#include "core/investigation/TraceSides.h"

namespace ts::gui {

/// The baseline's and the target's traces, at the rank that is asked for.
class OpenProfiles : public QObject {
    Q_OBJECT
public:
    explicit OpenProfiles(Session& session);

    /// None, one or two.
    const std::vector<TraceSide>& sides() const { return m_sides; }
    /// The session's, without a rank, step or phase that the traces lack.
    const traces::TraceRequest& request() const { return m_request; }
    bool isReading() const { return m_job.isRunning(); }

signals:
    void changed();
    /// The sides are the same.
    void requestChanged();

private:
    void followSources();
    void followRequest();
    void readRank();

    Session& m_session;
    /// As the sources have them.
    std::vector<TraceSide> m_given;
    std::vector<TraceSide> m_sides;
    traces::TraceRequest m_request;
    LatestJob m_job;
};

} // namespace ts::gui
