#include "app/gui/accuracy/LiveAccuracy.h"

namespace ts::gui {

LiveAccuracy::LiveAccuracy(Session& session)
    : m_session(session), m_readJob(session.jobs(), handlers()), m_judgeJob(session.jobs(), handlers()) {
    connect(&session.sources(), &Sources::rolesChanged, this, [this](SourceKind kind) {
        if (kind == SourceKind::Dump || kind == SourceKind::PrecisionLogs)
            restart();
    });
    connect(&session.sources(), &Sources::arrived, this, &LiveAccuracy::followArrivals);
    connect(&session, &Session::requestsChanged, this, &LiveAccuracy::followRequest);
}

LatestJob::Handlers LiveAccuracy::handlers() {
    const auto ended = [this] { m_findings ? emit rejudged() : emit replaced(); };
    return {.failed =
                [this, ended](const Problem& problem) {
                    m_session.problems().add(this, problem);
                    ended();
                },
            .cancelled = ended};
}

void LiveAccuracy::followArrivals(const std::vector<SourceKind>& kinds) {
    const bool hasLogs = std::ranges::count(kinds, SourceKind::PrecisionLogs) > 0;
    if (hasLogs ? input() != AccuracyInput::Logs
                : input() == AccuracyInput::Logs && std::ranges::count(kinds, SourceKind::Dump) > 0)
        m_session.edit([hasLogs](Requests& requests) {
            requests.accuracy.input = hasLogs ? AccuracyInput::Logs : AccuracyInput::Dumps;
        });
}

void LiveAccuracy::followRequest(const Requests& before) {
    const AccuracyRequest& now = m_session.requests().accuracy;
    if (now.input != before.accuracy.input || m_session.requests().compare.dequantising != before.compare.dequantising)
        restart();
    else if (now.lossScale != before.accuracy.lossScale || now.format != before.accuracy.format ||
             now.allowsByDtype != before.accuracy.allowsByDtype)
        judge();
}

void LiveAccuracy::setWanted(bool wanted) {
    m_wanted = wanted;
    if (wanted && m_outOfDate)
        restart();
}

void LiveAccuracy::restart() {
    m_readJob.stop();
    m_judgeJob.stop();
    m_lineup.reset();
    m_findings.reset();
    m_session.problems().set(this, {});
    m_outOfDate = !m_wanted;
    if (accuracySources(m_session.sources(), input()).front() && m_wanted) {
        const auto work = [sources = m_session.sources().snapshot(), chosen = input(),
                           weights = m_session.requests().compare.dequantising,
                           backend = m_session.backend()](const Control& control) {
            const auto [wide, narrow] = accuracySources(sources, chosen);
            return lineUp(*wide, narrow, weights, *backend, control);
        };
        m_readJob.start(tr("Lining up the runs"), work, [this](LineupPtr lineup) {
            m_lineup = std::move(lineup);
            m_session.problems().set(this, m_lineup->warnings);
            judge();
        });
    }
    emit replaced();
}

void LiveAccuracy::judge() {
    if (!m_lineup)
        return;
    const auto deliver = [this](const FindingsPtr& findings) {
        std::exchange(m_findings, findings) ? emit rejudged() : emit replaced();
    };
    m_judgeJob.start(
        m_lineup->hasForecast() ? tr("Forecasting") : tr("Judging the rows"),
        [deliver, lineup = m_lineup, request = m_session.requests().accuracy, earlier = m_findings,
         backend = m_session.backend()](const JobContext& context) {
            const auto post = [&](const Accuracy& accuracy) {
                context.post(
                    std::bind_front(deliver, std::make_shared<const Findings>(std::make_shared<Accuracy>(accuracy))));
            };
            Accuracy accuracy(lineup, request.settingsFor(*lineup));
            post(accuracy);
            if (lineup->hasForecast()) {
                accuracy.addForecasts(*backend, context.control, earlier ? earlier->accuracy.get() : nullptr);
                post(accuracy);
            }
        });
}

} // namespace ts::gui
