#pragma once

#include "app/gui/plots/Axis.h"
#include "app/gui/plots/Canvas.h"
#include "app/gui/plots/Ink.h"

#include <QBasicTimer>
#include <QPointer>
#include <QWidget>

namespace ts::gui {

/// A title, a legend and two axes around an area that a subclass paints. Sizes follow the font.
class Plot : public Drawable {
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
    /// Names for the cells of an axis, in place of their numbers.
    void setNames(Qt::Orientation axis, QStringList names);
    const QStringList& names(Qt::Orientation axis) const { return m_names[axis == Qt::Vertical ? 1 : 0]; }
    /// The axes that have no labels, as a neighbour has them.
    void setBare(Qt::Orientations axes);
    /// Where the data is drawn, if not where the labels would put it.
    void setMargins(const std::optional<QMargins>& margins);
    /// Those that its title, legend and labels need.
    QMargins ownMargins() const;
    /// Puts the legend below the title, in this many rows; 0 puts it beside the title.
    void setLegendRows(int rows);
    /// Keeps the title this far from the left, for a button there.
    void setTitleIndent(int pixels) { m_titleIndent = pixels; }

    const Axis& xAxis() const { return m_x; }
    const Axis& yAxis() const { return m_y; }
    /// Where the data is drawn.
    virtual QRect area() const;
    QPointF toPixel(double x, double y) const;
    QPointF toData(QPointF pixel) const;

    void paint(Canvas& canvas) override;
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
    virtual void paintOverlay(Canvas&, const Ink&) {}
    virtual void zoomAbout(QPointF, double) {}
    virtual bool hasBorder() const { return true; }
    virtual bool hasGrid() const { return true; }
    virtual std::vector<Tick> ticksAlong(Qt::Orientation axis) const;

    Axis& x() { return m_x; }
    Axis& y() { return m_y; }
    int lineHeight() const { return fontMetrics().height(); }
    QFont smallFont() const { return smallerFont(font()); }

    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void timerEvent(QTimerEvent* event) override;

private:
    Frame frame() const;

    void paintHeading(Canvas& canvas, const Ink& ink);

    QString m_title;
    Pen m_titlePen = &Ink::text;
    std::vector<LegendEntry> m_legend;
    QString m_note;
    Axis m_x;
    Axis m_y;
    int m_tickDigits = 4;
    bool m_stale = false;
    std::array<QStringList, 2> m_names;
    Qt::Orientations m_bare;
    std::optional<QMargins> m_margins;
    int m_legendRows = 0;
    int m_titleIndent = 4;
    QBasicTimer m_dimDelay;
};

} // namespace ts::gui
