#pragma once

#include "app/gui/plots/Axis.h"
#include "app/gui/plots/Ink.h"

#include <QBasicTimer>
#include <QPointer>
#include <QWidget>

namespace ts::gui {

enum class Mark { Line, DashedLine, Rule, Square, Diamond, Nan, PositiveInf, NegativeInf, LeftOut, Ring };

/// Draws a mark `size` wide. The marks of non-finite values have their own colours and an outline.
void drawMark(QPainter& painter, Mark mark, QPointF centre, double size, const QColor& colour);

/// For ticks and legends.
QFont smallerFont(QFont font);

struct LegendEntry {
    Mark mark;
    QString text;
    Pen pen = &Ink::text;
    /// Replaces the pen, if it is valid.
    QColor colour;
};

/// The legend entries that count the values that are not finite.
std::vector<LegendEntry> nonFiniteLegend(const Stats& stats, const QString& suffix = {});

/// A title, a legend and two axes around an area that a subclass paints. Sizes follow the font.
class Plot : public QWidget {
    Q_OBJECT

public:
    explicit Plot(QWidget* parent = nullptr);

    void setTitle(const QString& title, Pen pen = &Ink::text);
    const QString& title() const { return m_title; }
    /// Drawn to the right of the title, or in the corner of the data if it does not fit there.
    void setLegend(std::vector<LegendEntry> legend);
    const std::vector<LegendEntry>& legend() const { return m_legend; }
    /// Shown in place of the data, to say why there is none.
    void setNote(const QString& note);
    const QString& note() const { return m_note; }
    /// A plot that is out of date is dimmed, after a moment so that quick work does not flicker.
    void setStale(bool stale);
    /// Widens the left margin for tick labels of this many digits. Plots that must line up use the same number.
    void setTickDigits(int digits);
    void setAxisLabels(const QString& x, const QString& y);
    /// A widget, such as a shared colour bar, that picture() puts below the plot.
    void setCompanion(QWidget* companion) { m_companion = companion; }

    const Axis& xAxis() const { return m_x; }
    const Axis& yAxis() const { return m_y; }
    /// Where the data is drawn.
    virtual QRect area() const;
    QPointF toPixel(double x, double y) const;
    QPointF toData(QPointF pixel) const;

    /// The plot as it is shown, with everything needed to read it.
    QImage picture();
    /// The plotted numbers as tab-separated text.
    virtual QString dataText() const { return {}; }
    /// Scales the view about its middle; a factor below 1 zooms in.
    void zoomBy(double factor) { zoomAbout(toData(QRectF(area()).center()), factor); }
    virtual void fit() {}

    QSize minimumSizeHint() const override;

signals:
    /// The area has another size in device pixels.
    void resized();

protected:
    virtual void paintData(QPainter& painter, const Ink& ink) = 0;
    /// Painted after the frame, and not clipped to the area.
    virtual void paintOverlay(QPainter&, const Ink&) {}
    virtual void zoomAbout(QPointF, double) {}
    /// Whether the legend has a line of its own below the title.
    virtual bool hasLegendLine() const { return false; }
    virtual bool hasGrid() const { return true; }
    virtual std::vector<Tick> yTicks() const;

    Axis& x() { return m_x; }
    Axis& y() { return m_y; }
    int lineHeight() const { return fontMetrics().height(); }
    QFont smallFont() const { return smallerFont(font()); }

    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void timerEvent(QTimerEvent* event) override;

private:
    void paintHeading(QPainter& painter, const Ink& ink);
    void paintAxes(QPainter& painter, const Ink& ink, const std::vector<Tick>& across, const std::vector<Tick>& down);

    QString m_title;
    Pen m_titlePen = &Ink::text;
    std::vector<LegendEntry> m_legend;
    QString m_note;
    Axis m_x;
    Axis m_y;
    int m_tickDigits = 4;
    bool m_stale = false;
    bool m_capturing = false;
    QBasicTimer m_dimDelay;
    QPointer<QWidget> m_companion;
};

} // namespace ts::gui
