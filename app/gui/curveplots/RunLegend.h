#pragma once

#include "app/gui/curveplots/CurveView.h"
#include "app/gui/plots/Canvas.h"

namespace ts::gui {

/// For a column of values: four digits with their trailing zeros, or a whole number of up to seven.
QString evenNumber(double value);

/// The one legend of a sweep's plots, with each run's value in the active one. Pointing at an entry lifts its run, and
/// a click pins it. It is as high as its width calls for.
class RunLegend : public Drawable {
    Q_OBJECT
public:
    explicit RunLegend(CurveView& view);

    /// The drawing must have a pane, and the labels are those of all its runs.
    void setRuns(DrawingPtr drawing, logs::ShortLabels labels);
    /// What the values are, as in "loss at step 1700".
    QString heading() const;
    /// Those that are listed, which leaves out the last of very many runs.
    std::size_t count() const;
    QRect boxOf(std::size_t entry) const;
    QString labelOf(std::size_t entry) const { return shown(m_labels.labels[m_entries[entry].run]); }
    QString valueOf(std::size_t entry) const;

    void paint(Canvas& canvas) override;

protected:
    void resizeEvent(QResizeEvent*) override { arrange(); }
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent*) override { m_view.hover({}); }

private:
    struct Entry {
        std::size_t run;
        std::size_t colour;
    };

    const Drawing::Pane& activePane() const;
    LegendEntry legendEntryOf(std::size_t entry) const;
    std::optional<std::size_t> runAt(QPoint pixel) const;
    int rowHeight() const { return QFontMetrics(smallerFont(font())).height() + 2; }
    int valueWidth() const { return QFontMetrics(smallerFont(font())).horizontalAdvance("8.888e-08"); }
    void arrange();

    CurveView& m_view;
    DrawingPtr m_drawing;
    logs::ShortLabels m_labels;
    std::vector<Entry> m_entries;
    int m_rows = 1;
    int m_columns = 1;
    int m_columnWidth = 1;
};

} // namespace ts::gui
