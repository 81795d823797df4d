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
    connect(&session, &Session::requestsChanged, this, &OpenProfiles::followRequest);
}

void OpenProfiles::followSources() {
    const std::vector<TraceSide> now = traceSides(m_session.sources());
    if (now == m_given)
        return;
    // What was chosen for other traces is no complaint against these.
    const bool replacesOthers = !std::exchange(m_given, now).empty() && !m_session.sources().isLoading();
    if (replacesOthers)
        m_session.edit([&](Requests& requests) { dropUnmet(now, requests.trace); });
    m_request = m_session.requests().trace;
    m_session.problems().set(this, dropUnmet(now, m_request));
    m_job.stop();
    m_sides = now;
    emit changed();
    if (m_request.rank)
        readRank();
}

void OpenProfiles::followRequest() {
    const traces::TraceRequest before = std::exchange(m_request, m_session.requests().trace);
    m_session.problems().set(this, dropUnmet(m_given, m_request));
    if (m_request != before)
        emit requestChanged();
    if (m_request.rank != before.rank)
        readRank();
}

void OpenProfiles::readRank() {
    m_job.start(tr("Reading the rank"), std::bind_front(atRank, m_given, m_request.rank),
                [this](std::vector<TraceSide> sides) {
                    m_sides = std::move(sides);
                    emit changed();
                });
}

} // namespace ts::gui
