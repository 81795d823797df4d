#include "app/gui/curves/FigureView.h"

#include "app/gui/shell/Controls.h"

#include <QDropEvent>
#include <QMimeData>

namespace ts::gui {

FigureView::FigureView() {
    usePaper(this);
    setAcceptDrops(true);
    m_grid->setSpacing(0);
    QVBoxLayout* column = tightColumn(this);
    column->setContentsMargins(0, 4, 4, 4);
    column->addLayout(m_grid, 1);
}

FigureView::~FigureView() {
    qDeleteAll(m_plots);
} // they refer to the view

CurvePlot* FigureView::makePlot() {
    auto* plot = new CurvePlot(m_view);
    plot->setObjectName("curvePlot");
    plot->setMinimumHeight(fontMetrics().height() * 11);
    QToolButton* log = toolButton("logY", tr("log y"), tr("Switch this plot between a linear and a log scale (L)"));
    log->setParent(plot);
    log->setCheckable(true);
    log->setFont(smallerFont(font()));
    log->setGeometry(6, 1, log->sizeHint().width(), fontMetrics().height() + 3);
    connect(log, &QToolButton::clicked, this, [this, plot] { toggleLog(*plot); });
    return plot;
}

void FigureView::setDrawing(const DrawingPtr& drawing) {
    // The plots that there are stay, so that a growing log takes neither the focus nor a drag from them.
    for (; m_plots.size() > drawing->panes.size(); m_plots.pop_back())
        delete m_plots.back();
    while (m_plots.size() < drawing->panes.size())
        m_plots.push_back(makePlot());
    std::map<int, int> filled;
    for (std::size_t index = 0; CurvePlot * plot : m_plots) {
        plot->setPane(drawing, index++);
        const auto chosen = m_logs.find(plot->title());
        plot->setLog(chosen == m_logs.end() ? std::nullopt : std::optional(chosen->second));
        plot->setStale(false);
        plot->findChild<QToolButton*>()->setChecked(plot->isLog());
        m_grid->removeWidget(plot);
        m_grid->addWidget(plot, plot->pane().panel.row, filled[plot->pane().panel.row]++);
    }
}

void FigureView::toggleLog(CurvePlot& plot) {
    plot.setLog(m_logs[plot.title()] = !plot.isLog());
    plot.findChild<QToolButton*>()->setChecked(plot.isLog());
}

void FigureView::dragEnterEvent(QDragEnterEvent* event) {
    event->setAccepted(event->mimeData()->hasFormat(seriesMimeType));
}

void FigureView::dropEvent(QDropEvent* event) {
    const std::string named = event->mimeData()->data(seriesMimeType).toStdString();
    const auto plot = std::ranges::find_if(
        m_plots, [event](const CurvePlot* each) { return each->geometry().contains(event->position().toPoint()); });
    event->setDropAction(Qt::CopyAction);
    event->accept();
    emit seriesDropped(named.substr(0, named.find('\0')), named.substr(named.find('\0') + 1),
                       plot == m_plots.end() ? std::nullopt : std::optional<std::size_t>(plot - m_plots.begin()));
}

} // namespace ts::gui
