#pragma once

#include "app/gui/shell/Session.h"

#include <QTimer>

namespace ts::gui {

/// Reads on in the watched runs that are open, once a second, and keeps their sources up to date.
class LiveWatch : public QObject {
    Q_OBJECT

public:
    explicit LiveWatch(Session& session);

signals:
    /// Some source has a newer record.
    void advanced();

private:
    void poll();

    Session& m_session;
    LatestJob m_job;
    QTimer m_timer;
};

} // namespace ts::gui
