// The only file that draws with QCustomPlot, whose header is slow to compile.
#include "app/gui/plots/Canvas.h"

#include <qcustomplot.h>

namespace ts::gui {

namespace {

/// A QCustomPlot that is never shown, and whose parts are placed by hand. One of each kind serves every plot in turn.
class Stencil : public QCustomPlot {
public:
    Stencil() {
        setAutoAddPlottableToLegend(false);
        setNoAntialiasingOnDrag(false);
    }

    void stamp(QCPPainter& painter, const QRect& bounds) {
        setViewport(bounds);
        draw(&painter);
    }

protected:
    void updateLayout() override {}
};

template <class Kind> Kind& stencil() {
    static QPointer<Kind> only;
    if (!only) {
        only = new Kind;
        qAddPostRoutine([] { delete only; });
    }
    return *only;
}

/// QCustomPlot counts pixels up from the last row of a rectangle, and so draws one row higher than Qt does.
void place(QCPLayoutElement& element, const QRect& box) {
    element.setAutoMargins(QCP::msNone);
    element.setMargins({});
    element.setOuterRect(box.translated(0, 1));
    for (const auto phase : {QCPLayoutElement::upPreparation, QCPLayoutElement::upLayout})
        element.update(phase);
}

void prepare(QCPAxis& axis) {
    axis.setTicker(QSharedPointer<QCPAxisTickerText>::create());
    axis.setRange(0, 1);
    axis.setNumberFormat("g");
    axis.setSubTicks(false);
    axis.setTickLength(0, 3);
    axis.setTickLabelPadding(2);
    axis.setLabelPadding(0);
    axis.grid()->setZeroLinePen(Qt::NoPen);
}

void dress(QCPAxis& axis, const Ruler& ruler, const QFont& font, const Ink& ink) {
    QMap<double, QString> ticks;
    for (const Tick& tick : ruler.ticks)
        ticks.insert(tick.value, tick.label);
    axis.ticker().staticCast<QCPAxisTickerText>()->setTicks(ticks);
    axis.setLabel(ruler.label);
    axis.setLabelFont(font);
    axis.setTickLabelFont(font);
    axis.setLabelColor(ink.faint);
    axis.setTickLabelColor(ink.faint);
    axis.setTickPen(QPen(ink.faint));
}

/// Lets one of our rasters or reduced lines take the place of a graph.
class Plottable : public QCPAbstractPlottable {
public:
    using QCPAbstractPlottable::QCPAbstractPlottable;

    double selectTest(const QPointF&, bool, QVariant*) const override { return -1; }
    QCPRange getKeyRange(bool& found, QCP::SignDomain) const override {
        found = true;
        return {0, 1};
    }
    QCPRange getValueRange(bool& found, QCP::SignDomain domain, const QCPRange&) const override {
        return getKeyRange(found, domain);
    }

    const Frame* frame = nullptr;

protected:
    void drawLegendIcon(QCPPainter*, const QRectF&) const override {}
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }

    void draw(QCPPainter* painter) override {
        if (!frame || !frame->paintData)
            return;
        if (painter->paintEngine()->type() != QPaintEngine::SVG || frame->across.ticks.empty())
            return frame->paintData(*painter);
        // Qt's SVG cannot clip, so data that may reach beyond its axes goes into an image.
        QImage image(frame->bounds.size() * rasterScale(*painter), QImage::Format_ARGB32_Premultiplied);
        image.setDevicePixelRatio(rasterScale(*painter));
        image.fill(Qt::transparent);
        QPainter inner(&image);
        inner.setFont(painter->font());
        inner.setClipRect(frame->area);
        frame->paintData(inner);
        inner.end();
        painter->drawImage(frame->bounds, image);
    }
};

class FrameStencil : public Stencil {
public:
    FrameStencil() {
        for (QCPAxis* axis : axisRect()->axes()) {
            prepare(*axis);
            axis->setVisible(true);
        }
        for (QCPAxis* axis : {yAxis, xAxis2}) // the frame must cover no data
            axis->setOffset(1);
    }

    void drawOn(QCPPainter& painter, const Frame& frame, const Ink& ink) {
        dress(*xAxis, frame.across, painter.font(), ink);
        dress(*yAxis, frame.up, painter.font(), ink);
        int widest = 0;
        for (const Tick& tick : frame.up.ticks)
            widest = std::max(widest, painter.fontMetrics().boundingRect({}, Qt::TextDontClip, tick.label).width());
        yAxis->setLabelPadding(std::max(frame.tickRoom - widest, 0) + 1);
        for (QCPAxis* axis : axisRect()->axes()) {
            axis->setBasePen(frame.border);
            axis->grid()->setVisible(frame.hasGrid);
            axis->grid()->setPen(QPen(ink.grid));
        }
        place(*axisRect(), frame.area);
        const QScopedValueRollback drawing(m_data->frame, &frame);
        stamp(painter, frame.bounds);
    }

private:
    Plottable* m_data = new Plottable(xAxis, yAxis);
};

class LegendItem : public QCPAbstractLegendItem {
public:
    LegendItem(QCPLegend* legend, LegendEntry entry, const QFont& font, const Ink& ink)
        : QCPAbstractLegendItem(legend), m_entry(std::move(entry)), m_ink(ink) {
        setFont(font);
        setMargins({});
        setMinimumSize(1, 1);
    }

protected:
    QRect clipRect() const override { return mParentPlot->viewport(); }

    void draw(QCPPainter* painter) override {
        painter->setFont(font());
        const QFontMetrics metrics = painter->fontMetrics();
        const int room = m_entry.markWidth(metrics.height());
        const QColor colour = m_entry.colour.isValid() ? m_entry.colour : m_ink.*m_entry.pen;
        if (m_entry.dashes.empty())
            drawMark(*painter, m_entry.mark, QPointF(mRect.left() + room / 2.0, QRectF(mRect).center().y()),
                     metrics.height() * 0.66, colour);
        else
            drawDashes(*painter, m_entry.dashes, {mRect.topLeft(), QSize(room - 2, mRect.height())}, colour);
        painter->setPen(m_ink.text);
        painter->drawText(mRect.adjusted(room + 2, 0, 0, 0), Qt::AlignVCenter | Qt::TextSingleLine | Qt::TextDontClip,
                          metrics.elidedText(m_entry.text, Qt::ElideMiddle, mRect.width() - room - 4));
    }

private:
    LegendEntry m_entry;
    Ink m_ink;
};

class LegendStencil : public Stencil {
public:
    LegendStencil() {
        for (QCPAxis* axis : axisRect()->axes())
            axis->setVisible(false);
        legend->setVisible(true);
        legend->setBorderPen(Qt::NoPen);
        legend->setRowSpacing(0);
        legend->setColumnSpacing(0);
    }

    void drawOn(QCPPainter& painter, const std::vector<LegendEntry>& entries, const QRect& box, int rows,
                const Ink& ink) {
        const QFontMetrics metrics = painter.fontMetrics();
        for (int at = 0; const LegendEntry& entry : entries) {
            const int width =
                rows > 1 ? 1 : entry.markWidth(metrics.height()) + metrics.horizontalAdvance(entry.text) + 10;
            legend->addElement(at % rows, at / rows, new LegendItem(legend, entry, painter.font(), ink));
            legend->setColumnStretchFactor(at++ / rows, width);
        }
        legend->setBrush(QColor(ink.paper.red(), ink.paper.green(), ink.paper.blue(), 215));
        place(*legend, box.translated(0, -1));
        stamp(painter, box.adjusted(-4, -4, 4, 4));
        legend->clear();
    }
};

class ScaleStencil : public Stencil {
public:
    ScaleStencil() {
        plotLayout()->clear();
        for (QCPColorScale* scale : m_scales) {
            plotLayout()->addElement(scale);
            scale->setType(scale == m_scales[0] ? QCPAxis::atBottom : QCPAxis::atRight);
            scale->setDataRange({0, 1});
            prepare(*scale->axis());
            scale->axis()->axisRect()->setAutoMargins(QCP::msNone);
            scale->axis()->axisRect()->setMargins({});
            for (QCPAxis* axis : scale->axis()->axisRect()->axes())
                axis->setTicks(axis == scale->axis());
        }
    }

    void drawOn(QCPPainter& painter, const QRect& bounds, const QRect& bar, const std::function<QRgb(double)>& colourAt,
                const Ruler& ruler, const Ink& ink) {
        constexpr int stops = 40;
        QCPColorScale& scale = *m_scales[bar.width() > bar.height() ? 0 : 1];
        for (QCPColorScale* each : m_scales)
            each->setVisible(each == &scale);
        QCPColorGradient gradient;
        for (int stop = 0; stop <= stops; ++stop)
            gradient.setColorStopAt(static_cast<double>(stop) / stops,
                                    QColor(colourAt(static_cast<double>(stop) / stops)));
        scale.setGradient(gradient);
        dress(*scale.axis(), ruler, painter.font(), ink);
        for (QCPAxis* axis : scale.axis()->axisRect()->axes())
            axis->setBasePen(QPen(blend(ink.text, ink.paper, 0.65)));
        place(scale, bar);
        stamp(painter, bounds);
    }

private:
    std::array<QCPColorScale*, 2> m_scales{new QCPColorScale(this), new QCPColorScale(this)};
};

} // namespace

Canvas::Canvas(QPaintDevice& device) : m_painter(std::make_unique<QCPPainter>(&device)) {
    const bool isVector = m_painter->isActive() && m_painter->paintEngine()->type() != QPaintEngine::Raster;
    m_painter->setMode(QCPPainter::pmNoCaching);
    m_painter->setMode(QCPPainter::pmNonCosmetic);
    m_painter->setMode(QCPPainter::pmVectorized, isVector);
    m_painter->setRenderHint(QPainter::LosslessImageRendering);
}

Canvas::~Canvas() = default;

QPainter& Canvas::painter() {
    return *m_painter;
}

void Canvas::drawFrame(const Frame& frame, const Ink& ink) {
    stencil<FrameStencil>().drawOn(*m_painter, frame, ink);
}

void Canvas::drawLegend(const std::vector<LegendEntry>& entries, const QRect& box, int rows, const Ink& ink) {
    stencil<LegendStencil>().drawOn(*m_painter, entries, box, rows, ink);
}

void Canvas::drawColourScale(const QRect& bounds, const QRect& bar, const std::function<QRgb(double)>& colourAt,
                             const Ruler& ruler, const Ink& ink) {
    stencil<ScaleStencil>().drawOn(*m_painter, bounds, bar, colourAt, ruler, ink);
}

double rasterScale(const QPainter& painter) {
    return painter.paintEngine()->type() == QPaintEngine::Raster ? painter.deviceTransform().m11() : 2;
}

void Drawable::paintEvent(QPaintEvent*) {
    Canvas canvas(*this);
    paint(canvas);
}

} // namespace ts::gui
