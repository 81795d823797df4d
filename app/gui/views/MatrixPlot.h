#pragma once

#include "app/gui/plots/ColourBar.h"
#include "app/gui/plots/Heatmap.h"
#include "app/gui/views/Scene.h"

namespace ts::gui {

/// A figure for each cell of a small table.
struct Matrix {
    struct Flag {
        CellPosition cell;
        Mark mark;
    };

    Matrix(QStringList lineNames, QStringList columnNames);

    /// A cell that gets none stays blank. One that gets several shows the largest.
    void put(CellPosition cell, double value) {
        layer->grid.extremes[Baseline][cell.row * columns.size() + cell.column].include({value, value});
    }
    /// Sets a log scale that spans the values, and reaches `top` at least.
    void scaleValues(bool isPercent, double top = 0);

    QStringList lines;
    QStringList columns;
    std::shared_ptr<MapLayer> layer;
    ColourScale scale;

    QString title;
    QString lineLabel;
    QString caption;
    std::vector<LegendEntry> legend;
    std::vector<Flag> flags;
    std::optional<CellPosition> ring;
    std::optional<CellRect> outline;
    /// These two are called on the GUI thread.
    std::function<QString(CellPosition)> textOf;
    std::function<Pick(CellPosition)> pickOf;
};

/// Shows a Matrix with its colour bar, and tells a board what is pointed at and clicked.
class MatrixPlot : public QWidget {
public:
    MatrixPlot(Board& board, const QString& name);
    ~MatrixPlot() override;

    void setMatrix(const Matrix& matrix);
    Heatmap& map() const;

private:
    class Map;

    Viewport m_viewport;
    Map* m_map;
    ColourBar* m_bar = new ColourBar;
};

} // namespace ts::gui
