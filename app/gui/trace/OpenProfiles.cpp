#include "app/gui/trace/OpenProfiles.h"

namespace ts::gui {

OpenProfiles::OpenProfiles(Session& session)
    : m_session(session), m_job(session.jobs(), {.failed =
                                                     [this](const Problem& problem) {
                                                         m_session.problems().add(this, problem);
                                                         emit changed();
                                                     },
                                                 .cancelled = [this] { emit changed(); }}) {
    connect(&session.sources(), &Sources::listChanged, this, &OpenProfiles::followSources);
}

void OpenProfiles::followSources() {
    const Sources& sources = m_session.sources();
    std::vector<Side> now;
    for (const Role role : {Role::Baseline, Role::Target})
        if (const Source* holder = sources.traceHolder(role))
            now.push_back(
                {sources.shortName(holder), role == Role::Baseline ? &Ink::baseline : &Ink::target, holder->profile});
    if (std::exchange(m_given, now) == now)
        return;
    m_job.stop();
    m_session.problems().set(this, {});
    m_sides = now;
    emit changed();
}

void OpenProfiles::chooseRank(std::int64_t rank) {
    const auto read = [sides = m_given, rank](const Control& control) {
        std::vector<Side> result = sides;
        for (Side& side : result) {
            const std::vector<traces::Rank>& ranks = side.profile->ranks;
            if (const std::size_t at = std::ranges::find(ranks, rank, &traces::Rank::rank) - ranks.begin();
                at < ranks.size() && at != side.profile->chosen)
                side.profile = traces::withRank(*side.profile, at, control);
        }
        return result;
    };
    m_job.start(tr("Reading rank %1").arg(rank), read, [this](std::vector<Side> sides) {
        m_sides = std::move(sides);
        emit changed();
    });
}

} // namespace ts::gui
