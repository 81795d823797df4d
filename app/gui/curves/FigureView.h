#pragma once

#include "app/gui/curveplots/CurvePlot.h"
#include "app/gui/curveplots/RunLegend.h"

#include <QGridLayout>
#include <QToolButton>

namespace ts::gui {

/// The MIME type of a series that is dragged: the keys of its runs and then its name, each in hex, parted by spaces.
inline constexpr const char* seriesMimeType = "application/x-tensorscope-series";

/// The plots of a Drawing, in their rows, below the legend that those of a sweep share.
class FigureView : public QWidget {
    Q_OBJECT
public:
    FigureView();
    ~FigureView() override;

    /// Without the labels of the runs, each plot has its own legend.
    void setDrawing(const DrawingPtr& drawing, logs::ShortLabels labels);
    const std::vector<CurvePlot*>& plots() const { return m_plots; }
    CurveView& view() { return m_view; }
    /// Goes below the plots, where a dropped series gets a plot of its own.
    void setFooter(QWidget* footer) {
        layout()->addWidget(footer);
        layout()->setAlignment(footer, Qt::AlignHCenter);
    }
    void toggleLog(CurvePlot& plot);
    /// What the user chose for the plots of these titles. A change shows with the next drawing.
    std::map<QString, bool>& logChoices() { return m_logs; }

signals:
    /// With the index of the plot that it landed on, if any.
    void seriesDropped(const std::vector<std::string>& runs, const std::string& name, std::optional<std::size_t> plot);

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    CurvePlot* makePlot();

    CurveView m_view;
    /// The legend and the plots, which are saved together if they share it.
    QWidget* m_sheet = new QWidget;
    RunLegend* m_legend = new RunLegend(m_view);
    QGridLayout* m_grid = new QGridLayout;
    std::vector<CurvePlot*> m_plots;
    std::map<QString, bool> m_logs;
};

} // namespace ts::gui
