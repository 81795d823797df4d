#include "app/gui/window/StatusBar.h"

#include "core/base/Text.h"

namespace ts::gui {

StatusBar::StatusBar(Session& session) : m_session(session) {
    setSizeGripEnabled(false);
    setContentsMargins(6, 0, 6, 0);
    auto* readout = new ElidedLabel("readout");
    QToolButton* cancel = toolButton("cancel", tr("Cancel"), tr("Stop the work, and keep what is finished"));
    QToolButton* problems = toolButton("problemCount", {}, tr("List every problem"));
    auto* device = new ElidedLabel("device");
    const auto showDevice = [this, device] {
        const Backend& backend = *m_session.backend();
        const std::vector<Problem> warnings = backend.warnings();
        device->setText(shown(backend.name() + (backend.reason().empty() ? "" : " (" + backend.reason() + ")")),
                        warnings.empty() ? &Ink::faint : &Ink::doubtful);
        m_session.problems().set(this, warnings);
    };
    showDevice();
    connect(&session.jobs(), &JobBoard::busyChanged, this, showDevice, Qt::QueuedConnection);
    m_progress->setFixedWidth(fontMetrics().height() * 8);
    m_progress->setMaximumHeight(fontMetrics().height() + 2);
    m_work->setLayout(row({m_workName, m_progress, cancel}, {}));
    setMinimumHeight(cancel->sizeHint().height() + 5); // so that the page does not jump when Cancel appears
    addWidget(readout, 1);
    for (QWidget* widget : std::initializer_list<QWidget*>{m_work, problems, device})
        addPermanentWidget(widget);
    m_work->hide();
    problems->hide();

    m_poll.setInterval(100);
    connect(&m_poll, &QTimer::timeout, this, &StatusBar::showProgress);
    connect(&session.jobs(), &JobBoard::busyChanged, this, [this] {
        if (!m_poll.isActive())
            m_poll.start();
        if (m_session.jobs().isIdle())
            m_work->hide();
    });
    connect(cancel, &QToolButton::clicked, &session.jobs(), &JobBoard::cancelAll);
    connect(problems, &QToolButton::clicked, this, &StatusBar::problemsWanted);
    connect(&session, &Session::said, readout, [readout](const QString& text) { readout->setText(text); });
    connect(&session.problems(), &ProblemLog::changed, this, [this, problems] {
        const Index count = std::ssize(m_session.problems().all());
        problems->setText(shown(counted(count, "problem")));
        problems->setVisible(count > 0);
    });
}

void StatusBar::showProgress() {
    const std::optional<JobBoard::Progress> slow = m_session.jobs().slowest(std::chrono::milliseconds(300));
    m_work->setVisible(slow.has_value());
    if (slow) {
        m_workName->setText(slow->label);
        m_progress->setValue(static_cast<int>(slow->fraction * 100));
    }
    if (m_session.jobs().isIdle())
        m_poll.stop();
}

} // namespace ts::gui
