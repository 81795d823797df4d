#pragma once

#include "app/gui/plots/Ink.h"
#include "core/base/OutputGuard.h"

#include <QImage>
#include <QPainter>
#include <QWidget>

#include <functional>
#include <string>
#include <vector>

namespace ts::gui {

/// Puts plots and text on a paint device, in the light theme. Nothing is shown, and nothing waits for an event or a
/// job, so the same data always gives the same picture. Use it on the GUI thread.
class Sheet {
public:
    explicit Sheet(QPainter& painter) : m_painter(painter) {}

    void draw(QWidget& plot, const QRect& place);
    /// One line, cut in the middle if it does not fit. Returns its width.
    int write(const QRect& place, const QString& text, Pen pen = &Ink::text, const QFont& font = {},
              Qt::Alignment alignment = Qt::AlignLeft);

private:
    QPainter& m_painter;
};

/// A layout of plots with the data that they show. Any thread may make one, and the GUI thread paints it.
struct Picture {
    QSize size;
    std::function<void(Sheet&)> layOut;
    /// The pixels of image() to one of `size`.
    double magnification = 1;

    /// At the painter's origin and scale, on any device.
    void paint(QPainter& painter) const;
    QImage image() const;
};

std::string pngOf(const QImage& image);

/// Writes a PNG whole or not at all, and never over one of the `inputs`. Throws an Error.
void savePng(const QImage& image, const Destination& file);

} // namespace ts::gui
