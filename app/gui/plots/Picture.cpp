#include "app/gui/plots/Picture.h"

#include "core/base/Error.h"
#include "core/base/OutputFile.h"

#include <QBuffer>

namespace ts::gui {

void Sheet::draw(QWidget& plot, const QRect& place) {
    plot.setPalette(paletteOf(false));
    plot.resize(place.size());
    plot.render(&m_painter, place.topLeft());
}

int Sheet::write(const QRect& place, const QString& text, Pen pen, const QFont& font, Qt::Alignment alignment) {
    m_painter.save();
    m_painter.setFont(font);
    m_painter.setPen(Ink(paletteOf(false)).*pen);
    QRect taken;
    m_painter.drawText(place, static_cast<int>(alignment | Qt::AlignVCenter) | Qt::TextSingleLine,
                       m_painter.fontMetrics().elidedText(text, Qt::ElideMiddle, place.width()), &taken);
    m_painter.restore();
    return taken.width();
}

void Picture::paint(QPainter& painter) const {
    painter.fillRect(QRect({}, size), Ink(paletteOf(false)).paper);
    Sheet sheet(painter);
    layOut(sheet);
}

QImage Picture::image() const {
    QImage result(size * magnification, QImage::Format_RGB32);
    result.setDevicePixelRatio(magnification);
    result.fill(Qt::white);
    QPainter painter(&result);
    paint(painter);
    painter.end();
    return result;
}

std::string pngOf(const QImage& image) {
    QBuffer bytes;
    if (!image.save(&bytes, "PNG"))
        throw Error({.cause = "the picture cannot be encoded"});
    return bytes.data().toStdString();
}

void savePng(const QImage& image, const Destination& file) {
    writeWholeFile(file, pngOf(image));
}

} // namespace ts::gui
