#include "app/gui/compare/BoardPane.h"

#include "app/gui/plots/Plot.h"
#include "app/gui/views/Views.h"

#include <QEvent>

namespace ts::gui {

BoardPane::BoardPane(Session& session, ViewChoices& choices, std::function<std::optional<Scene>()> sceneOf)
    : m_sceneOf(std::move(sceneOf)), m_controls(new ViewControls(choices)),
      m_job(session.jobs(),
            {.failed =
                 [this](const Problem& problem) {
                     board().showNote(tr("Could not be read: %1").arg(shown(problem.text())));
                 },
             .cancelled = [this] { board().showNote(tr("Not computed. Select the row again, or press F5.")); }}) {
    QVBoxLayout* layout = tightColumn(this);
    layout->addWidget(m_controls);
    layout->addWidget(m_boards, 1);
    for (const View view : allViews) {
        if (view == View::Maps)
            continue;
        Board* made = m_made[view] = makeBoard(view);
        made->showNote(tr("Reading…"));
        m_boards->addWidget(made);
        connect(made, &Board::picked, this, &BoardPane::picked);
        connect(made, &Board::said, &session, &Session::said);
    }
    connect(m_controls, &ViewControls::changed, this, [this] { invalidate(); });
}

void BoardPane::setView(View view) {
    m_job.stop();
    m_view = view;
    m_boards->setCurrentWidget(m_made.at(view));
    invalidate();
}

void BoardPane::invalidate(std::initializer_list<View> views) {
    // One gesture may change several things, and they are read once.
    if (isVisible() && (views.size() == 0 || std::ranges::count(views, m_view) > 0) && !std::exchange(m_isQueued, true))
        QMetaObject::invokeMethod(this, &BoardPane::read, Qt::QueuedConnection);
}

void BoardPane::read() {
    m_isQueued = false;
    m_job.stop();
    std::optional<Scene> scene = m_sceneOf();
    if (!scene)
        return board().showNote(tr("Pairing the tensors…"));
    m_controls->follow(m_view, *scene);
    layout()->activate();
    scene->size = m_boards->size();
    const auto setStale = [this](bool stale) {
        for (Plot* plot : board().findChildren<Plot*>())
            plot->setStale(stale);
    };
    setStale(true);
    m_job.start(tr("Reading the view"),
                [this, setStale, reading = readingOf(m_view, *scene)](const JobContext& context) {
                    reading(context.control, [&](const Filling& fill) {
                        context.post([this, setStale, fill] {
                            setStale(false);
                            fill(board());
                        });
                    });
                });
}

void BoardPane::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        invalidate({View::Heads});
    QWidget::changeEvent(event);
}

} // namespace ts::gui
