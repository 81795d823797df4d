#pragma once

#include "app/gui/accuracy/Findings.h"
#include "app/gui/shell/Session.h"

namespace ts::gui {

/// Keeps the findings of the Accuracy page in step with the sources and the settings, in the background.
class AccuracyRun : public QObject {
    Q_OBJECT
public:
    enum class Input { Logs, Dumps, BaselineDump };

    explicit AccuracyRun(Session& session);

    /// What the open sources allow.
    std::vector<Input> inputs() const;
    Input input() const { return m_input; }
    SourceKind sourceKind() const { return m_input == Input::Logs ? SourceKind::PrecisionLogs : SourceKind::Dump; }
    void choose(Input input);
    /// The sources in the places of fp32 and fp16; either may be null.
    std::array<const Source*, 2> sources() const;
    /// Nothing is read for a page that is not shown.
    void setWanted(bool wanted);

    void setLossScale(double scale);
    /// Until this is called, the format follows the fp16 run's dtypes.
    void setFormat(DType format);

    /// Null until the inputs have been read.
    const FindingsPtr& findings() const { return m_findings; }
    bool isBusy() const { return m_readJob.isRunning() || m_judgeJob.isRunning(); }

signals:
    /// The rows are others, or there are none.
    void replaced();
    /// The same rows have new flags or forecasts.
    void rejudged();

private:
    void followSources(SourceKind kind);
    void restart();
    void judge();
    LatestJob::Handlers handlers();

    Session& m_session;
    Input m_input = Input::Dumps;
    bool m_wanted = false;
    bool m_outOfDate = false;
    double m_lossScale = 1;
    std::optional<DType> m_format;
    LineupPtr m_lineup;
    FindingsPtr m_findings;
    LatestJob m_readJob;
    LatestJob m_judgeJob;
};

} // namespace ts::gui
