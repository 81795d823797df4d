#include "app/gui/plots/Marks.h"

#include "app/gui/plots/ColourScale.h"

namespace ts::gui {

void drawMark(QPainter& painter, Mark mark, QPointF centre, double size, const QColor& colour) {
    const double half = size / 2;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(centre);
    painter.setBrush(Qt::NoBrush);
    switch (mark) {
    case Mark::Line:
    case Mark::DashedLine:
    case Mark::DottedLine:
        painter.setPen(QPen(colour, 2,
                            mark == Mark::Line         ? Qt::SolidLine
                            : mark == Mark::DashedLine ? Qt::DashLine
                                                       : Qt::DotLine,
                            Qt::FlatCap));
        painter.drawLine(QLineF(-size, 0, size, 0));
        break;
    case Mark::Rule:
        painter.setPen(QPen(colour, 1, Qt::DashLine));
        painter.drawLine(QLineF(0, -half - 1, 0, half + 1));
        break;
    case Mark::Diamond:
        painter.setPen(QPen(colour, 1.3));
        painter.drawPolygon(QPolygonF({{0, -half}, {half, 0}, {0, half}, {-half, 0}}));
        break;
    case Mark::Square: painter.fillRect(QRectF(-half, -half, size, size), colour); break;
    case Mark::LeftOut: painter.fillRect(QRectF(-half, -half, size, size), QColor(ColourScale::leftOutColour)); break;
    case Mark::Nan:
        for (const QPen& pen : {QPen(Qt::black, 3.6), QPen(QColor(ColourScale::nanColour), 2)}) {
            painter.setPen(pen);
            painter.drawLines(
                QList{QLineF(1 - half, 1 - half, half - 1, half - 1), QLineF(1 - half, half - 1, half - 1, 1 - half)});
        }
        break;
    case Mark::PositiveInf:
    case Mark::NegativeInf: {
        const double tip = mark == Mark::PositiveInf ? -half : half;
        painter.setPen(QPen(Qt::black, 0.8));
        painter.setBrush(
            QColor(mark == Mark::PositiveInf ? ColourScale::positiveInfColour : ColourScale::negativeInfColour));
        painter.drawPolygon(QPolygonF({{0, tip}, {half, -tip}, {-half, -tip}}));
        break;
    }
    case Mark::Ring:
    case Mark::Outline:
        for (const QPen& pen : {QPen(Qt::white, 3.2), QPen(Qt::black, 1.4)}) {
            painter.setPen(pen);
            mark == Mark::Ring ? painter.drawEllipse(QPointF(), half, half)
                               : painter.drawRect(QRectF(-half, -half, size, size));
        }
        break;
    }
    painter.restore();
}

void drawDashes(QPainter& painter, Dashes dashes, const QRect& box, const QColor& colour) {
    for (int left = 0, part = 0; left < box.width(); ++part) {
        const int length = std::min(dashes[part % dashes.size()], box.width() - left);
        if (part % 2 == 0)
            painter.fillRect(box.left() + left, box.center().y() - 1, length, 3, colour);
        left += length;
    }
}

QFont smallerFont(QFont font) {
    if (font.pointSizeF() > 0)
        font.setPointSizeF(font.pointSizeF() * 0.89);
    return font;
}

QColor textOn(QRgb background) {
    const auto linear = [](int part) { return std::pow(part / 255.0, 2.2); };
    const double luminance =
        0.2126 * linear(qRed(background)) + 0.7152 * linear(qGreen(background)) + 0.0722 * linear(qBlue(background));
    return luminance > 0.179 ? Qt::black : Qt::white; // where the two contrast equally
}

std::vector<LegendEntry> nonFiniteLegend(const Stats& stats, const QString& suffix) {
    std::vector<LegendEntry> entries;
    const auto add = [&](Mark mark, Index count, const char* name) {
        if (count > 0)
            entries.push_back({mark, name + suffix + ": " + groupedNumber(count)});
    };
    add(Mark::Nan, stats.nan, "NaN");
    add(Mark::PositiveInf, stats.positiveInf, "+Inf");
    add(Mark::NegativeInf, stats.negativeInf, "-Inf");
    add(Mark::Nan, stats.leftOutOnOneSide, "one mask only");
    if (stats.leftOut > 0 && suffix.isEmpty())
        entries.push_back({Mark::LeftOut, "left out: " + groupedNumber(stats.leftOut)});
    return entries;
}

} // namespace ts::gui
