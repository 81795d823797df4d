#pragma once

#include "app/gui/shell/Session.h"
#include "app/gui/tensorplots/Findings.h"
#include "core/investigation/TensorWork.h"

namespace ts::gui {

/// Keeps the findings of the Accuracy page in step with the sources and the request, in the background.
class LiveAccuracy : public QObject {
    Q_OBJECT
public:
    explicit LiveAccuracy(Session& session);

    AccuracyInput input() const { return accuracyInputOf(m_session.sources(), m_session.requests().accuracy); }
    SourceKind sourceKind() const {
        return input() == AccuracyInput::Logs ? SourceKind::PrecisionLogs : SourceKind::Dump;
    }
    /// Nothing is read for a page that is not shown.
    void setWanted(bool wanted);

    /// Null until the inputs have been read.
    const FindingsPtr& findings() const { return m_findings; }
    bool isBusy() const { return m_readJob.isRunning() || m_judgeJob.isRunning(); }

signals:
    /// The rows are others, or there are none.
    void replaced();
    /// The same rows have new flags or forecasts.
    void rejudged();

private:
    void followArrivals(const std::vector<SourceKind>& kinds);
    void followRequest(const Requests& before);
    void restart();
    void judge();
    LatestJob::Handlers handlers();

    Session& m_session;
    bool m_wanted = false;
    bool m_outOfDate = false;
    LineupPtr m_lineup;
    FindingsPtr m_findings;
    LatestJob m_readJob;
    LatestJob m_judgeJob;
};

} // namespace ts::gui
