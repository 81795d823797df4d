#pragma once

#include "app/gui/shell/Controls.h"
#include "app/gui/shell/Session.h"

#include <QProgressBar>
#include <QStatusBar>
#include <QTimer>

namespace ts::gui {

/// The readout, slow work with its Cancel, the count of problems and the device.
class StatusBar : public QStatusBar {
    Q_OBJECT

public:
    explicit StatusBar(Session& session);

signals:
    void problemsWanted();

private:
    void showProgress();

    Session& m_session;
    QWidget* m_work = new QWidget;
    ElidedLabel* m_workName = new ElidedLabel("workName");
    QProgressBar* m_progress = new QProgressBar;
    QTimer m_poll;
};

} // namespace ts::gui
