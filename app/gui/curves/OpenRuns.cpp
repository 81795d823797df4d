#include "app/gui/curves/OpenRuns.h"

#include "app/gui/shell/Following.h"

namespace ts::gui {

OpenRuns::OpenRuns(Session& session) : m_session(session), m_job(session.jobs(), session.logging(this)) {
    m_timer.setInterval(1000);
    connect(&m_timer, &QTimer::timeout, this, &OpenRuns::poll);
    connect(&session.sources(), &Sources::listChanged, this, &OpenRuns::followSources);
    connect(&session, &Session::requestsChanged, this, [this](const Requests& before) {
        if (const logs::LogRequest& now = m_session.requests().log;
            now.labels != before.log.labels || now.series != before.log.series || now.figures != before.log.figures ||
            now.output.tolerance != before.log.output.tolerance)
            publish();
    });
}

std::vector<OpenRuns::Followed> OpenRuns::followed() const {
    const Sources& sources = m_session.sources();
    std::vector<Followed> now;
    for (const OpenSource* source : sources.byRole())
        if (source->logReader)
            now.push_back({source->logReader, sources.shortName(*source), source->role, source->runs});
    return now;
}

void OpenRuns::followSources() {
    if (m_followed == followed())
        return;
    m_job.stop();
    m_session.problems().set(this, {});
    publish();
    m_followed.empty() ? m_timer.stop() : m_timer.start();
}

void OpenRuns::poll() {
    if (m_job.isRunning())
        return;
    using News = std::pair<std::vector<Followed>, std::vector<Problem>>;
    const auto work = [known = m_followed](const Control& control) {
        News news{known, {}};
        for (Followed& each : news.first)
            readOn(*each.reader, each.latest, news.second, control);
        return news;
    };
    m_job.start(tr("Following the logs"), work, [this](News news) {
        m_session.problems().set(this, std::move(news.second));
        for (const Followed& each : news.first)
            m_session.sources().setRuns(each.reader.get(), each.latest);
        if (m_followed != news.first)
            publish();
    });
}

void OpenRuns::publish() {
    m_followed = followed();
    m_set = RunSet(m_session.sources(), m_session.requests().log);
    m_shortLabels = logs::shortLabelsOf(m_set.runs);
    m_colours = m_set.colours(m_givenColours);
    m_session.problems().set(&m_set, m_session.sources().isLoading() ? std::vector<Problem>() : m_set.unmet);
    emit changed();
}

} // namespace ts::gui
