#pragma once

#include "core/base/Control.h"
#include "core/base/Error.h"

#include <QElapsedTimer>
#include <QObject>
#include <QPointer>
#include <QThreadPool>

#include <atomic>
#include <memory>

namespace ts::gui {

class LatestJob;

/// Runs the window's background work, and knows what is running.
class JobBoard : public QObject {
    Q_OBJECT

public:
    struct Progress {
        QString label;
        double fraction = 0;
    };

    JobBoard();
    /// Waits for work that was told to stop.
    ~JobBoard() override;

    bool isIdle() const { return m_running.empty(); }
    /// The oldest job that has run for at least this long.
    std::optional<Progress> slowest(std::chrono::milliseconds atLeast) const;
    /// Stops everything, as the user's Cancel does.
    void cancelAll();
    enum class Turn { Any, Last };
    /// Runs a step once no work is left, unless `context` has gone. A Last one also waits for the other steps, and for
    /// the work that they start.
    void whenIdle(QObject* context, std::function<void()> step, Turn turn = Turn::Any);
    /// Runs the event loop until no work is left.
    void waitUntilIdle() const;

signals:
    void busyChanged();

private:
    friend class LatestJob;

    struct Waiting {
        QPointer<QObject> context;
        std::function<void()> step;
        Turn turn;
    };

    void runWaiting();

    std::vector<Waiting> m_waiting;
    QThreadPool m_pool;
    std::vector<LatestJob*> m_running;
};

/// The same object, which is freed on another thread once its last owner lets go. 100,000 rows take 50 ms to free.
template <class Large> std::shared_ptr<Large> freedInBackground(std::shared_ptr<Large> object) {
    Large* const address = object.get();
    return {address, [object = std::move(object)](Large*) mutable {
                QThreadPool::globalInstance()->start([last = std::move(object)] {});
            }};
}

/// What running work may use. It must own its inputs, and reach widgets only through post().
struct JobContext {
    Control control;
    /// Runs a step on the GUI thread, unless the job has been replaced, cancelled or destroyed by then.
    std::function<void(std::function<void()>)> post;
};

/// One line of background work in which the newest request wins.
class LatestJob {
public:
    struct Handlers {
        std::function<void(const Problem&)> failed;
        /// The user cancelled it.
        std::function<void()> cancelled;
    };

    explicit LatestJob(JobBoard& board, Handlers handlers = {}) : m_board(board), m_handlers(std::move(handlers)) {}
    LatestJob(const LatestJob&) = delete;
    LatestJob& operator=(const LatestJob&) = delete;
    ~LatestJob() { stop(); }

    void start(const QString& label, std::function<void(const JobContext&)> work);

    /// Runs `work(control)` in the background, and then `deliver` with its result on the GUI thread.
    template <class Work, class Deliver> void start(const QString& label, Work work, Deliver deliver) {
        start(label, [work = std::move(work), deliver = std::move(deliver)](const JobContext& context) {
            auto result = std::make_shared<decltype(work(context.control))>(work(context.control));
            context.post([result, deliver] { deliver(std::move(*result)); });
        });
    }

    /// Nothing more of the running work is delivered.
    void stop();
    bool isRunning() const { return m_attempt != nullptr; }

private:
    friend class JobBoard;

    struct Attempt {
        QString label;
        QElapsedTimer age;
        std::stop_source stop;
        std::atomic<double> fraction = 0;
    };

    JobBoard& m_board;
    Handlers m_handlers;
    std::shared_ptr<Attempt> m_attempt;
};

} // namespace ts::gui
