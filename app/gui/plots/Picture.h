#pragma once

#include "app/gui/plots/Canvas.h"
#include "app/gui/plots/Ink.h"
#include "core/base/OutputGuard.h"

#include <QImage>
#include <QPainter>
#include <QWidget>

#include <functional>
#include <string>
#include <vector>

namespace ts::gui {

/// Puts plots and text on a paint device. Nothing is shown, and nothing waits for an event or a
/// job, so the same data always gives the same picture. Use it on the GUI thread.
class Sheet {
public:
    explicit Sheet(Canvas& canvas, QPalette palette = paletteOf(false))
        : m_canvas(canvas), m_palette(std::move(palette)) {}

    /// Gives a plot, or a widget that holds plots, this size and the sheet's colours, and paints it.
    void draw(QWidget& plots, const QRect& place);
    /// Paints them as they are.
    void copy(QWidget& plots, QPoint corner);
    /// One line, cut in the middle if it does not fit. Returns its width.
    int write(const QRect& place, const QString& text, Pen pen = &Ink::text, const QFont& font = {},
              Qt::Alignment alignment = Qt::AlignLeft);

private:
    Canvas& m_canvas;
    QPalette m_palette;
};

/// A layout of plots with the data that they show. Any thread may make one, and the GUI thread paints it.
struct Picture {
    QSize size;
    std::function<void(Sheet&)> layOut;
    /// The pixels of image() to one of `size`.
    double magnification = 1;

    QPalette palette = paletteOf(false);

    /// At the painter's origin and scale.
    void paint(Canvas& canvas) const;
    QImage image() const;
};

/// An SVG of the pictures one above the other, or a PDF with a page for each, as the name ends. There must be one.
std::string vectorFileOf(const std::vector<Picture>& pictures, const std::string& name);
std::string pngOf(const QImage& image);
/// Writes a PNG whole or not at all. Throws an Error.
void savePng(const QImage& image, const Destination& file);

} // namespace ts::gui
