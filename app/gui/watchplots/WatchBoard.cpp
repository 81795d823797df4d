#include "app/gui/watchplots/WatchBoard.h"

#include <QBoxLayout>
#include <QEvent>
#include <QScopedValueRollback>

namespace ts::gui {

WatchBoard::WatchBoard() {
    setProperty("isFigure", true);
    m_map->setObjectName("peakMap");
    m_bar->setObjectName("peakBar");
    m_curve->setObjectName("peakCurve");
    m_scale->setObjectName("scaleCurve");
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_map, 10);
    layout->addWidget(m_bar);
    layout->addWidget(m_curve, 5);
    layout->addWidget(m_scale, 3);
    for (StepPlot* plot : plots()) {
        connect(plot, &StepPlot::said, this, &WatchBoard::said);
        connect(plot, &StepPlot::panned, this, [this](const Interval& steps) {
            if (m_isArranging)
                return;
            showSteps(steps);
            emit stepsChanged(steps == m_whole ? std::nullopt : std::optional(steps));
        });
    }
}

void WatchBoard::setContent(const watch::RecordPtr& record, const WatchView& view) {
    const QScopedValueRollback arranging(m_isArranging, true);
    m_whole = {0, std::max(static_cast<double>(record->end), 1.0)};
    m_map->setContent(record, view);
    m_curve->setTensor(record, view.tensor);
    m_scale->setScales(record);
    const bool hasScale = record->hasLossScale();
    m_scale->setVisible(hasScale);
    m_curve->setBare(hasScale ? Qt::Horizontal : Qt::Orientations());
    const int digit = QFontMetrics(smallerFont(font())).horizontalAdvance('0');
    for (StepPlot* plot : plots()) {
        plot->setTickDigits(std::min(static_cast<int>(divideUp(m_map->labelWidth(), digit)), 32));
        plot->setAxisLabels(tr("optimiser step"), plot->yAxis().label.isEmpty() ? " " : plot->yAxis().label);
    }
    showSteps(view.steps.value_or(m_whole));
    showColours();
}

void WatchBoard::showSteps(const Interval& steps) {
    const QScopedValueRollback arranging(m_isArranging, true);
    for (StepPlot* plot : plots())
        plot->panTo(steps);
}

void WatchBoard::showColours() {
    const bool isEmpty = !m_map->note().isEmpty();
    m_bar->setScale(isEmpty ? std::nullopt : std::optional(m_map->colours()),
                    isEmpty ? QString() : m_map->caption() + tr(". A pixel shows its largest value."),
                    m_map->area().left());
}

void WatchBoard::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) // the map hears of it later than this
        QMetaObject::invokeMethod(this, &WatchBoard::showColours, Qt::QueuedConnection);
}

} // namespace ts::gui
