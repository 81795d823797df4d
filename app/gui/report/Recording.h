#pragma once

#include "app/gui/plots/Picture.h"

namespace ts::gui {

/// What was painted, as strokes, text and images that any thread may paint again on any device. A QPicture would
/// compress each image as it is drawn, which stalls the window.
struct Recording {
    /// On the GUI thread.
    static Recording of(const Picture& picture);

    /// At the painter's origin and scale.
    void play(QPainter& painter) const;
    /// On white, with `scale` pixels to one of `size`.
    QImage image(double scale) const;

    struct Stroke {
        QPen pen;
        QBrush brush;
        QTransform transform;
        /// Whatever the transform.
        std::optional<QRectF> clip;
        double opacity = 1;
        bool isSmooth = false;
        std::function<void(QPainter&)> draw;
    };

    QSize size;
    std::vector<Stroke> strokes;
};

/// A paint device that adds to a Recording. It takes a clip to be a rectangle.
class Recorder : public QPaintDevice {
public:
    /// The resolution gives a font in points its size in pixels.
    explicit Recorder(Recording& recording, int dotsPerInch = 96);
    ~Recorder() override;

    QPaintEngine* paintEngine() const override { return m_engine.get(); }

protected:
    int metric(PaintDeviceMetric metric) const override;

private:
    std::unique_ptr<QPaintEngine> m_engine;
    QSize m_size;
    int m_dotsPerInch;
};

} // namespace ts::gui
