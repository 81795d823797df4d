#include "app/gui/shell/Jobs.h"

#include <QCoreApplication>
#include <unistd.h>

namespace ts::gui {

JobBoard::JobBoard() {
    // These threads mostly wait on the backend's own, so a short job never queues behind a long one.
    m_pool.setMaxThreadCount(16);
}

JobBoard::~JobBoard() {
    m_pool.waitForDone();
}

std::optional<JobBoard::Progress> JobBoard::slowest(std::chrono::milliseconds atLeast) const {
    for (const LatestJob* job : m_running)
        if (job->m_attempt->age.elapsed() >= atLeast.count())
            return Progress{job->m_attempt->label, job->m_attempt->fraction};
    return std::nullopt;
}

void JobBoard::whenIdle(QObject* context, std::function<void()> step, Turn turn) {
    m_waiting.push_back({context, std::move(step), turn});
    QMetaObject::invokeMethod(this, &JobBoard::runWaiting, Qt::QueuedConnection);
}

void JobBoard::runWaiting() {
    if (!isIdle() || m_waiting.empty())
        return;
    const auto first = std::ranges::min_element(m_waiting, {}, &Waiting::turn);
    const Waiting next = std::move(*first);
    m_waiting.erase(first);
    if (next.context)
        next.step();
    QMetaObject::invokeMethod(this, &JobBoard::runWaiting, Qt::QueuedConnection);
}

void JobBoard::waitUntilIdle() const {
    // A result can change the layout, and a new layout can start more work.
    for (int quietRounds = 0; quietRounds < 3; quietRounds = isIdle() && m_waiting.empty() ? quietRounds + 1 : 0)
        QCoreApplication::processEvents(isIdle() ? QEventLoop::AllEvents : QEventLoop::WaitForMoreEvents);
}

void JobBoard::cancelAll() {
    // A handler may destroy jobs or start new ones; the new ones are left to run.
    std::vector<std::function<void()>> handlers;
    while (!m_running.empty()) {
        LatestJob& job = *m_running.front();
        handlers.push_back(job.m_handlers.cancelled);
        job.stop();
    }
    for (const std::function<void()>& handler : handlers)
        if (handler)
            handler();
}

void LatestJob::start(const QString& label, std::function<void(const JobContext&)> work) {
    stop();
    m_attempt = std::make_shared<Attempt>();
    m_attempt->label = label;
    m_attempt->age.start();
    m_board.m_running.push_back(this);
    emit m_board.busyChanged();

    // `this` is touched only inside posted steps, which do not run once the job is stopped.
    JobContext context{
        {m_attempt->stop.get_token(), [attempt = m_attempt](double fraction) { attempt->fraction = fraction; }}};
    context.post = [board = &m_board, token = context.control.stop](std::function<void()> step) {
        const auto guarded = [token, step = std::move(step)] {
            if (!token.stop_requested())
                step();
        };
        QMetaObject::invokeMethod(board, guarded, Qt::QueuedConnection);
    };
    m_board.m_pool.start([this, context, work = std::move(work)] {
        // On Linux this lowers one thread and those that it starts, so the window keeps a core while all are busy.
        [[maybe_unused]] thread_local const int niceness = nice(5);
        std::optional<Problem> problem;
        try {
            context.control.check();
            work(context);
        } catch (const Cancelled&) {
            return;
        } catch (const std::exception& error) {
            problem = problemOf(error);
        }
        context.post([this, problem] {
            const auto failed = m_handlers.failed;
            stop();
            if (problem && failed)
                failed(*problem);
        });
    });
}

void LatestJob::stop() {
    if (!m_attempt)
        return;
    std::exchange(m_attempt, nullptr)->stop.request_stop();
    std::erase(m_board.m_running, this);
    if (!m_board.m_waiting.empty())
        QMetaObject::invokeMethod(&m_board, &JobBoard::runWaiting, Qt::QueuedConnection);
    emit m_board.busyChanged();
}

} // namespace ts::gui
