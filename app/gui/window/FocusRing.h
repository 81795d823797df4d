#pragma once

#include <QFocusFrame>
#include <QPointer>

namespace ts::gui {

/// Draws a ring around whatever the keyboard has given the focus in a window, and moves the focus from pane to pane.
class FocusRing : public QObject {
    Q_OBJECT

public:
    explicit FocusRing(QWidget& window);

    /// To the next pane (1) or the previous one (-1): to its plot or list, or else to its first control.
    void goToPane(int direction);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget& m_window;
    /// It moves to the parent of each widget that it rings, and may be destroyed with that.
    QPointer<QFocusFrame> m_frame;
};

} // namespace ts::gui
