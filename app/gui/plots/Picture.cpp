#include "app/gui/plots/Picture.h"

#include "core/base/Error.h"
#include "core/base/OutputFile.h"
#include "core/base/Text.h"

#include <QBuffer>
#include <QPdfWriter>
#include <QScreen>
#include <QSvgGenerator>

namespace ts::gui {

void Sheet::draw(QWidget& plots, const QRect& place) {
    plots.setPalette(m_palette);
    plots.resize(place.size());
    // A widget that is not shown hears of no new size by itself. Each parent places its children before they hear.
    for (QWidget* widget : QList{&plots} + plots.findChildren<QWidget*>()) {
        QResizeEvent resized(widget->size(), {});
        QApplication::sendEvent(widget, &resized);
    }
    copy(plots, place.topLeft());
}

void Sheet::copy(QWidget& plots, QPoint corner) {
    if (auto* plot = qobject_cast<Drawable*>(&plots)) {
        m_canvas.painter().save();
        m_canvas.painter().translate(corner);
        plot->paint(m_canvas);
        m_canvas.painter().restore();
    }
    for (QWidget* child : plots.findChildren<QWidget*>(Qt::FindDirectChildrenOnly))
        if (!child->isHidden() || !child->testAttribute(Qt::WA_WState_ExplicitShowHide))
            copy(*child, corner + child->pos());
}

int Sheet::write(const QRect& place, const QString& text, Pen pen, const QFont& font, Qt::Alignment alignment) {
    QPainter& painter = m_canvas.painter();
    painter.save();
    painter.setFont(font);
    painter.setPen(Ink(m_palette).*pen);
    QRect taken;
    painter.drawText(place, static_cast<int>(alignment | Qt::AlignVCenter) | Qt::TextSingleLine,
                     painter.fontMetrics().elidedText(text, Qt::ElideMiddle, place.width()), &taken);
    painter.restore();
    return taken.width();
}

void Picture::paint(Canvas& canvas) const {
    canvas.painter().fillRect(QRect({}, size), Ink(palette).paper);
    Sheet sheet(canvas, palette);
    layOut(sheet);
}

QImage Picture::image() const {
    QImage result(size * magnification, QImage::Format_RGB32);
    result.setDevicePixelRatio(magnification);
    result.fill(Qt::white);
    if (!result.isNull()) {
        Canvas canvas(result);
        paint(canvas);
    }
    return result;
}

std::string vectorFileOf(const std::vector<Picture>& pictures, const std::string& name) {
    // At the screen's resolution, text takes the room that the plots have measured for it.
    const int dotsPerInch = qRound(QApplication::primaryScreen()->logicalDotsPerInchY());
    QBuffer bytes;
    bytes.open(QIODevice::WriteOnly);
    if (lowerCase(name).ends_with(".svg")) {
        QSize whole(0, 0);
        for (const Picture& picture : pictures)
            whole = {std::max(whole.width(), picture.size.width()), whole.height() + picture.size.height()};
        QSvgGenerator svg;
        svg.setOutputDevice(&bytes);
        svg.setTitle("Tensorscope");
        svg.setDescription(" ");
        svg.setResolution(dotsPerInch);
        svg.setSize(whole);
        svg.setViewBox(QRect({}, whole));
        Canvas canvas(svg);
        for (const Picture& picture : pictures) {
            picture.paint(canvas);
            canvas.painter().translate(0, picture.size.height());
        }
    } else {
        QPdfWriter pdf(&bytes);
        pdf.setResolution(dotsPerInch);
        std::optional<Canvas> canvas;
        for (const Picture& picture : pictures) {
            pdf.setPageLayout(
                {QPageSize(QSizeF(picture.size) / dotsPerInch, QPageSize::Inch, {}, QPageSize::ExactMatch),
                 QPageLayout::Portrait,
                 {}});
            if (canvas)
                pdf.newPage();
            picture.paint(canvas ? *canvas : canvas.emplace(pdf));
        }
    }
    return bytes.data().toStdString();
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
