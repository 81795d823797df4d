#include "app/gui/views/MatrixPlot.h"

#include "app/gui/tensorplots/MapBoard.h"

#include <QBoxLayout>

namespace ts::gui {

Matrix::Matrix(QStringList lineNames, QStringList columnNames)
    : lines(std::move(lineNames)), columns(std::move(columnNames)),
      layer(std::make_shared<MapLayer>(
          MapLayer{{{0, 0, lines.size(), columns.size()}}, {lines.size(), columns.size()}})) {
    layer->grid.extremes[Baseline].resize(lines.size() * columns.size());
}

void Matrix::scaleValues(bool isPercent, double top) {
    Interval range;
    for (const Interval& cell : layer->grid.extremes[Baseline])
        if (cell.high > 0 && std::isfinite(cell.high))
            range.include({cell.high, cell.high});
    const double least = range.low;
    // Errors far below the largest are all alike to the reader, and would take the colours from those that matter.
    range.low = std::max(range.low, range.high / (isPercent ? 300 : 1e5));
    range.high = std::max(range.high, top);
    scale = {.range = range.low <= range.high ? drawable(range) : Interval{0.1, 1},
             .log = true,
             .clipsLow = least < range.low,
             .isPercent = isPercent};
}

class MatrixPlot::Map : public Heatmap {
public:
    explicit Map(Viewport& viewport) : Heatmap(viewport), m_cells(viewport) {}

    QString dataText() const override {
        QString text;
        for (qsizetype line = -1; matrix && line < matrix->lines.size(); ++line) {
            text += matrix->lines.value(line);
            for (qsizetype column = 0; column < matrix->columns.size(); ++column) {
                const Interval cell =
                    line < 0 ? Interval()
                             : matrix->layer->grid.extremes[Baseline][line * matrix->columns.size() + column];
                text += '\t' + (line < 0             ? matrix->columns[column]
                                : cell == Interval() ? QString()
                                                     : exactNumber(cell.high));
            }
            text += '\n';
        }
        return text;
    }

    std::optional<Matrix> matrix;

protected:
    void paintOverlay(Canvas& canvas, const Ink& ink) override {
        const double size =
            std::min({area().width() / xAxis().range.length(), area().height() / yAxis().range.length(), 11.0}) - 2;
        for (const Matrix::Flag& flag : matrix&& size >= 3 ? std::span(matrix->flags) : std::span<Matrix::Flag>())
            if (m_cells.visible().contains(flag.cell)) {
                const Interval& value =
                    matrix->layer->grid.extremes[Baseline][flag.cell.row * matrix->columns.size() + flag.cell.column];
                const bool isBeside = printsValues() && std::isfinite(value.high);
                const double aside = isBeside ? area().width() / xAxis().range.length() / 2 - size / 2 : 0;

                drawMark(canvas.painter(), flag.mark, centreOf(flag.cell) - QPointF(aside, 0),
                         isBeside ? size * 0.7 : size,
                         value == Interval() ? ink.text : textOn(Colourer(matrix->scale)(value.high)));
            }
        Heatmap::paintOverlay(canvas, ink);
    }

    void leaveEvent(QEvent*) override { m_cells.setCrosshair({}, Baseline); }

private:
    Viewport& m_cells;
};

MatrixPlot::MatrixPlot(Board& board, const QString& name) : m_map(new Map(m_viewport)) {
    m_map->setObjectName(name);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_map, 1);
    layout->addWidget(m_bar);
    const auto pick = [this, &board](bool opensMaps) {
        if (!m_viewport.crosshair() || !m_map->matrix)
            return;
        Pick picked = m_map->matrix->pickOf(*m_viewport.crosshair());
        picked.opensMaps = opensMaps && picked.row;
        emit board.picked(picked);
    };
    connect(m_map, &Heatmap::cellChosen, this, [pick] { pick(false); });
    connect(m_map, &Heatmap::enlargeRequested, this, [pick] { pick(true); });
    connect(&m_viewport, &Viewport::crosshairChanged, this, [this, &board] {
        emit board.said(m_viewport.crosshair() && m_map->matrix ? m_map->matrix->textOf(*m_viewport.crosshair())
                                                                : QString());
    });
}

MatrixPlot::~MatrixPlot() {
    delete m_map; // it refers to the viewport
}

Heatmap& MatrixPlot::map() const {
    return *m_map;
}

void MatrixPlot::setMatrix(const Matrix& matrix) {
    if (m_viewport.whole() != matrix.layer->plan.cells)
        m_viewport.reset(matrix.lines.size(), matrix.columns.size());
    m_map->matrix = matrix;
    m_viewport.setRings(matrix.ring ? std::vector{*matrix.ring} : std::vector<CellPosition>());
    m_viewport.setOutlines(matrix.outline ? std::vector{*matrix.outline} : std::vector<CellRect>());
    const bool isByCause = matrix.scale.ramp == Ramp::Causes;
    m_map->setNote({});
    m_map->setStale(false);
    m_map->setTitle(matrix.title);
    std::vector<LegendEntry> legend = matrix.legend;
    if (std::ranges::count(legend, Mark::Nan, &LegendEntry::mark) == 0 &&
        std::ranges::any_of(matrix.layer->grid.extremes[Baseline],
                            [](const Interval& cell) { return std::isnan(cell.high); }))
        legend.push_back({Mark::Nan, tr("NaN or Inf")});
    m_map->setLegend(legend);
    m_map->setLegendRows(legend.size() > 3 ? 2 : 1);
    m_map->setNames(Qt::Vertical, matrix.lines);
    m_map->setNames(Qt::Horizontal, matrix.columns);
    m_map->setTickDigits(std::max(digitsFor(matrix.lines, font(), matrix.lineLabel.isEmpty() ? 34 : 12), 3));
    m_map->setAxisLabels(tr("layer"), matrix.lineLabel);
    m_map->setContent(
        {.overview = matrix.layer, .scale = matrix.scale, .mostDigits = isByCause ? 0 : 4, .printsNonFinite = false});
    m_bar->setScale(isByCause ? std::nullopt : std::optional(matrix.scale), matrix.caption,
                    std::min(m_map->area().left(), fontMetrics().height() * 6));
}

} // namespace ts::gui
