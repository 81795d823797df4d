#include "app/gui/report/Recording.h"

#include <QPaintEngine>
#include <QPainterPath>
#include <QScreen>

namespace ts::gui {
namespace {

/// QPaintEngine turns every other shape into these.
class RecordingEngine : public QPaintEngine {
public:
    explicit RecordingEngine(Recording& recording) : QPaintEngine(AllFeatures), m_recording(recording) {}

    bool begin(QPaintDevice*) override { return true; }
    bool end() override { return true; }
    Type type() const override { return User; }
    void updateState(const QPaintEngineState&) override {}

    void drawPath(const QPainterPath& path) override {
        add([path](QPainter& painter) { painter.drawPath(path); });
    }

    using QPaintEngine::drawPolygon;
    void drawPolygon(const QPointF* points, int count, PolygonDrawMode mode) override {
        add([polygon = QPolygonF(QList<QPointF>(points, points + count)), mode](QPainter& painter) {
            mode == PolylineMode
                ? painter.drawPolyline(polygon)
                : painter.drawPolygon(polygon, mode == OddEvenMode ? Qt::OddEvenFill : Qt::WindingFill);
        });
    }

    void drawImage(const QRectF& place, const QImage& image, const QRectF& part, Qt::ImageConversionFlags) override {
        add([=](QPainter& painter) { painter.drawImage(place, image, part); });
        m_recording.strokes.back().brush = Qt::black; // Qt's PDF gives an image the alpha of the brush
    }

    void drawPixmap(const QRectF& place, const QPixmap& pixmap, const QRectF& part) override {
        drawImage(place, pixmap.toImage(), part, {});
    }

    void drawTextItem(const QPointF& start, const QTextItem& item) override {
        // A font of its own has the same size on every device, and shares no engine with this thread.
        const QFont used = item.font();
        add([start, text = item.text(), families = used.families(), pixels = QFontInfo(used).pixelSize(),
             weight = used.weight(), hinting = used.hintingPreference()](QPainter& painter) {
            QFont font(families, -1, weight);
            font.setPixelSize(pixels);
            font.setHintingPreference(hinting);
            painter.setFont(font);
            painter.drawText(start, text);
        });
    }

private:
    void add(std::function<void(QPainter&)> draw) {
        const QPainter& now = *painter();
        QPen pen = now.pen();
        if (pen.style() != Qt::NoPen && pen.isCosmetic()) { // a printer's pixel is too thin to see
            pen.setWidthF(std::max(pen.widthF(), 0.7));
            pen.setCosmetic(false);
        }
        m_recording.strokes.push_back(
            {pen, now.brush(), now.transform(),
             now.hasClipping() ? std::optional(now.transform().mapRect(now.clipBoundingRect())) : std::nullopt,
             now.opacity(), now.testRenderHint(QPainter::Antialiasing), std::move(draw)});
    }

    Recording& m_recording;
};

} // namespace

Recording Recording::of(const Picture& picture) {
    Recording recording{picture.size};
    {
        // At the screen's resolution, text takes the room that the plots have measured for it.
        Recorder recorder(recording, qRound(QApplication::primaryScreen()->logicalDotsPerInchY()));
        Canvas canvas(recorder);
        picture.paint(canvas);
    }
    return recording;
}

void Recording::play(QPainter& painter) const {
    const QTransform base = painter.transform();
    const bool isAllSmooth = painter.testRenderHint(QPainter::Antialiasing);
    std::optional<QRectF> clip;
    painter.save();
    for (const Stroke& stroke : strokes) {
        if (stroke.clip != clip) {
            clip = stroke.clip;
            painter.restore();
            painter.save();
            if (clip)
                painter.setClipRect(*clip, Qt::IntersectClip);
        }
        if (const QTransform transform = stroke.transform * base; transform != painter.transform())
            painter.setTransform(transform);
        painter.setPen(stroke.pen);
        painter.setBrush(stroke.brush);
        painter.setOpacity(stroke.opacity);
        painter.setRenderHint(QPainter::Antialiasing, stroke.isSmooth || isAllSmooth);
        stroke.draw(painter);
    }
    painter.restore();
}

QImage Recording::image(double scale) const {
    QImage result(size * scale, QImage::Format_RGB32);
    result.fill(Qt::white);
    QPainter painter(&result);
    painter.scale(scale, scale);
    // The images were drawn at twice the size, and would lose thin lines if pixels were picked from them.
    painter.setRenderHint(QPainter::SmoothPixmapTransform, scale < 2);
    painter.setRenderHint(QPainter::Antialiasing, scale != std::floor(scale));
    play(painter);
    return result;
}

Recorder::Recorder(Recording& recording, int dotsPerInch)
    : m_engine(std::make_unique<RecordingEngine>(recording)), m_size(recording.size), m_dotsPerInch(dotsPerInch) {}

Recorder::~Recorder() = default;

int Recorder::metric(PaintDeviceMetric metric) const {
    switch (metric) {
    case PdmWidth: return m_size.width();
    case PdmHeight: return m_size.height();
    case PdmDpiX:
    case PdmDpiY:
    case PdmPhysicalDpiX:
    case PdmPhysicalDpiY: return m_dotsPerInch;
    case PdmDepth: return 32;
    case PdmDevicePixelRatioScaled: return static_cast<int>(devicePixelRatioFScale());
    default: return 1;
    }
}

} // namespace ts::gui
