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
    column->addWidget(m_sheet, 1);
    QVBoxLayout* sheet = tightColumn(m_sheet);
    sheet->addWidget(m_legend);
    sheet->addLayout(m_grid, 1);
    m_legend->hide();
}

FigureView::~FigureView() {
    delete m_sheet; // its parts refer to the view
}

CurvePlot* FigureView::makePlot() {
    auto* plot = new CurvePlot(m_view);
    plot->setObjectName("curvePlot");
    QToolButton* log = toolButton("logY", tr("log y"), tr("Switch this plot between a linear and a log scale (L)"));
    log->setParent(plot);
    log->setCheckable(true);
    log->setFont(smallerFont(font()));
    log->setGeometry(6, 1, log->sizeHint().width(), fontMetrics().height() + 3);
    plot->setTitleIndent(log->geometry().right() + 6);
    connect(log, &QToolButton::clicked, this, [this, plot] { toggleLog(*plot); });
    return plot;
}

void FigureView::setDrawing(const DrawingPtr& drawing, logs::ShortLabels labels) {
    const bool sharesLegend = drawing->isSweep && !labels.labels.empty() && !drawing->panes.empty();
    if (sharesLegend)
        m_legend->setRuns(drawing, std::move(labels));
    m_legend->setVisible(sharesLegend);
    m_sheet->setProperty("isFigure", sharesLegend);
    // The plots that there are stay, so that a growing log takes neither the focus nor a drag from them.
    for (; m_plots.size() > drawing->panes.size(); m_plots.pop_back())
        delete m_plots.back();
    while (m_plots.size() < drawing->panes.size())
        m_plots.push_back(makePlot());
    std::map<int, int> filled;
    for (std::size_t index = 0; CurvePlot * plot : m_plots) {
        plot->setSharesLegend(sharesLegend);
        plot->setMinimumHeight(fontMetrics().height() * (sharesLegend ? 9 : 11));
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
    std::vector<std::string> parts;
    for (const QByteArray& part : event->mimeData()->data(seriesMimeType).split(' '))
        parts.push_back(QByteArray::fromHex(part).toStdString());
    const auto plot =
        std::ranges::find_if(m_plots, [at = m_sheet->mapFromParent(event->position().toPoint())](
                                          const CurvePlot* each) { return each->geometry().contains(at); });
    event->setDropAction(Qt::CopyAction);
    event->accept();
    emit seriesDropped({parts.begin(), parts.end() - 1}, parts.back(),
                       plot == m_plots.end() ? std::nullopt : std::optional<std::size_t>(plot - m_plots.begin()));
}

} // namespace ts::gui
