#pragma once

#include "app/gui/shell/Notes.h"
#include "app/gui/shell/Sources.h"
#include "core/compute/Backend.h"
#include "core/investigation/Requests.h"

namespace ts::gui {

/// What the pages of one window share. It outlives them.
class Session : public QObject {
    Q_OBJECT

public:
    explicit Session(BackendPtr backend) : m_backend(std::move(backend)) {}

    const BackendPtr& backend() const { return m_backend; }
    JobBoard& jobs() { return m_jobs; }
    ProblemLog& problems() { return m_problems; }
    Sources& sources() { return m_sources; }

    Notes& notes() { return m_notes; }
    const Requests& requests() const { return m_requests; }
    /// Lets `change` edit a copy of the requests, which then takes their place. Throws an Error if that is bad.
    void edit(const std::function<void(Requests&)>& change) {
        Requests edited = m_requests;
        change(edited);
        if (edited == m_requests)
            return;
        edited.check();
        const Requests before = std::exchange(m_requests, std::move(edited));
        m_sources.setLogReading(m_requests.log.reading);
        emit requestsChanged(before);
    }

    /// Has a guard spare the sources and the files that the options name.
    void spareInputsIn(OutputGuard& guard) const {
        m_sources.spareIn(guard);
        guard.addInputs([request = m_requests.compare] { return request.files(); });
    }

    /// Handlers that put a job's failure in the log, under `owner`.
    LatestJob::Handlers logging(const void* owner) {
        return {.failed = [this, owner](const Problem& problem) { m_problems.add(owner, problem); }};
    }

signals:
    /// Text for the status bar: what is under the pointer, or what a command did.
    void said(const QString& text);
    /// A page asks for its table to be exported.
    void exportWanted();
    void requestsChanged(const ts::Requests& before);

private:
    BackendPtr m_backend;
    Requests m_requests = Requests::usual();
    Notes m_notes;
    JobBoard m_jobs;
    ProblemLog m_problems;
    Sources m_sources{m_jobs, m_problems, m_requests.log.reading};
};

} // namespace ts::gui
