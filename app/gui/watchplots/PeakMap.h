#pragma once

#include "app/gui/plots/ColourScale.h"
#include "app/gui/watchplots/StepPlot.h"
#include "app/gui/watchplots/WatchView.h"

namespace ts::gui {

/// Max |x| as colours, with a row for each tensor of a group. What shares a pixel shows its largest.
class PeakMap : public StepPlot {
    Q_OBJECT

public:
    void setContent(watch::RecordPtr shownRecord, const WatchView& wanted);

    /// In the shades of the present theme.
    ColourScale colours() const;
    /// What the colours mean.
    const QString& caption() const { return m_caption; }
    /// The width that the labels up its side need.
    int labelWidth() const;
    /// The middle of a tensor's cell; nothing if that is not in view.
    std::optional<QPointF> centreOf(std::size_t tensor, Index step) const;

    QString dataText() const override;

signals:
    void tensorChosen(std::size_t tensor);
    /// The origin's ring was clicked, or Enter was pressed.
    void keptWanted();

protected:
    void paintData(QPainter& painter, const Ink& ink) override;
    void paintOverlay(Canvas& canvas, const Ink& ink) override;
    std::vector<Tick> ticksAlong(Qt::Orientation axis) const override;
    bool hasGrid() const override { return false; }
    QString toolTipAt(QPoint pixel) const override;
    void clickAt(QPointF pixel) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    /// Neighbouring rows with one label: a layer, or a tensor.
    struct Band {
        QString label;
        std::size_t first;
        std::size_t count;
    };
    struct Shade {
        std::size_t row = 0;
        watch::Peak peak;
        bool isRoutineOverflow = false;
        /// What its colour stands for; negative if nothing.
        double value = -1;
    };

    void findBands();
    void chooseColours();
    void describe();
    /// Of the rows that share line `line` of `lines`, the one that stands out most in a stripe.
    Shade shadeOf(const Stripe& stripe, int line, int lines) const;
    std::optional<Shade> shadeAt(QPointF pixel) const;
    QImage raster(int lines, QRgb paper) const;
    std::optional<QPointF> ring() const;
    bool leadsToKept(QPointF pixel) const;

    WatchView m_view;
    std::vector<std::size_t> m_rows;
    /// By row, what its values are divided by.
    std::vector<double> m_units;
    std::vector<Band> m_bands;
    std::optional<std::size_t> m_origin;
    ColourScale m_colours;
    QString m_caption;
    QImage m_raster;
    /// The steps, size and paper for which the raster was made.
    std::tuple<Interval, QSize, QRgb> m_rasterKey;
};

} // namespace ts::gui
