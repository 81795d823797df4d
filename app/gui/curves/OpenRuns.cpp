#include "app/gui/curves/OpenRuns.h"

namespace ts::gui {

OpenRuns::OpenRuns(Session& session) : m_session(session), m_job(session.jobs(), session.logging(this)) {
    m_timer.setInterval(1000);
    connect(&m_timer, &QTimer::timeout, this, &OpenRuns::poll);
    connect(&session.sources(), &Sources::listChanged, this, &OpenRuns::followSources);
}

void OpenRuns::followSources() {
    const Sources& sources = m_session.sources();
    std::vector<Followed> now;
    for (const auto& source : sources.all()) {
        if (!source->logReader)
            continue;
        const auto known = std::ranges::find(m_followed, source->logReader, &Followed::reader);
        now.push_back({source->logReader, source->path, sources.shortName(source.get()).toStdString(),
                       sources.roleOf(source.get()), known == m_followed.end() ? source->runs : known->latest});
    }
    std::ranges::stable_sort(now, {},
                             [](const Followed& each) { return each.role ? static_cast<int>(*each.role) : 2; });
    if (std::exchange(m_followed, now) == now)
        return;
    m_job.stop();
    now.empty() ? m_timer.stop() : m_timer.start();
    m_session.problems().set(this, {});
    publish();
}

void OpenRuns::poll() {
    if (m_job.isRunning())
        return;
    using News = std::pair<std::vector<Followed>, std::vector<Problem>>;
    const auto work = [followed = m_followed](const Control& control) {
        News news{followed, {}};
        for (Followed& each : news.first) {
            try {
                each.latest = each.reader->update(control);
                std::ranges::copy(each.latest->warnings, std::back_inserter(news.second));
            } catch (const Error& error) { // what was read stays on show
                news.second.push_back(error.problem());
            }
        }
        return news;
    };
    m_job.start(tr("Following the logs"), work, [this](News news) {
        m_session.problems().set(this, std::move(news.second));
        if (std::exchange(m_followed, news.first) != news.first)
            publish();
    });
}

void OpenRuns::publish() {
    m_runs.clear();
    m_keys.clear();
    m_colours.clear();
    for (const Followed& each : m_followed) {
        for (const logs::Run& run : each.latest->runs) {
            const bool leads = each.role && &run == each.latest->runs.data();
            m_keys.push_back(run.label); // the source's path, then the run's place inside it
            m_colours.push_back(leads ? static_cast<std::size_t>(*each.role)
                                      : m_givenColours.try_emplace(run.label, m_givenColours.size() + 2).first->second);
            m_runs.emplace_back(run).label = each.name + run.label.substr(each.path.size());
        }
    }
    emit changed();
}

} // namespace ts::gui
