#include "app/gui/watch/LiveWatch.h"

#include "app/gui/shell/Following.h"

namespace ts::gui {

LiveWatch::LiveWatch(Session& session) : m_session(session), m_job(session.jobs(), session.logging(this)) {
    m_timer.setInterval(1000);
    connect(&m_timer, &QTimer::timeout, this, &LiveWatch::poll);
    connect(&session.sources(), &Sources::listChanged, this, [this] {
        m_job.stop();
        m_session.problems().set(this, {});
        m_session.sources().watches().empty() ? m_timer.stop() : m_timer.start();
    });
}

void LiveWatch::poll() {
    if (m_job.isRunning())
        return;
    struct News {
        std::vector<std::pair<std::shared_ptr<watch::Reader>, watch::RecordPtr>> runs;
        std::vector<Problem> problems;
    };
    News known;
    for (const OpenSource* source : m_session.sources().watches())
        known.runs.emplace_back(source->watchReader, source->watched);
    const auto work = [known](const Control& control) {
        News news = known;
        for (auto& [reader, record] : news.runs)
            readOn(*reader, record, news.problems, control);
        return news;
    };
    m_job.start(tr("Following the watched run"), work, [this, known](News news) {
        m_session.problems().set(this, std::move(news.problems));
        for (const auto& [reader, record] : news.runs)
            m_session.sources().setWatched(reader.get(), record);
        if (news.runs != known.runs)
            emit advanced();
    });
}

} // namespace ts::gui
