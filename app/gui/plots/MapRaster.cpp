#include "app/gui/plots/MapRaster.h"

#include <algorithm>
#include <cstring>

namespace ts::gui {
namespace {

bool mayOverlap(const Interval& extremes, const Interval& range) {
    return extremes.low <= range.high && !(extremes.high < range.low);
}

/// An eighth of the colour, and the rest half paper and half grey: a dimmed cell must differ from a white or black one.
QRgb dimmed(QRgb colour, QRgb paper) {
    const auto mix = [](int own, int background) { return (2 * own + 9 * background + 5 * 128) / 16; };
    return qRgb(mix(qRed(colour), qRed(paper)), mix(qGreen(colour), qGreen(paper)), mix(qBlue(colour), qBlue(paper)));
}

struct LayerRuns {
    const MapLayer* layer = nullptr;
    std::vector<BucketRun> rows;
    std::vector<BucketRun> columns;

    LayerRuns(const MapLayer* source, const Viewport& viewport, QSize pixels) : layer(source) {
        const LayerPlan plan = source ? source->plan : LayerPlan();
        rows = bucketRuns(viewport.down(), pixels.height(), plan.cells.row, plan.cells.rows, plan.rowsPerBucket);
        columns =
            bucketRuns(viewport.across(), pixels.width(), plan.cells.column, plan.cells.columns, plan.columnsPerBucket);
    }
};

QRgb colourOf(const MapContent& content, const Colourer& colourer, const MapLayer& layer, BucketRun rows,
              BucketRun columns, QRgb paper) {
    Interval extremes;
    bool lit = !content.brush;
    for (Index row = rows.first; row <= rows.last; ++row) {
        for (Index column = columns.first; column <= columns.last; ++column) {
            const std::size_t bucket = row * layer.grid.columns + column;
            extremes.include(layer.grid.extremes[content.channel][bucket]);
            lit = lit || layer.isLit(bucket, *content.brush);
        }
    }
    if (extremes == Interval())
        return content.hasGaps ? ColourScale::leftOutColour : paper;
    const QRgb colour = colourer(representative(extremes, content.centre));
    return lit ? colour : dimmed(colour, paper);
}

} // namespace

LayerPlan LayerPlan::covering(const CellRect& wanted, const CellRect& whole, QSize pixels) {
    LayerPlan plan{.rowsPerBucket = std::max<Index>(divideUp(wanted.rows, std::max(pixels.height(), 1)), 1),
                   .columnsPerBucket = std::max<Index>(divideUp(wanted.columns, std::max(pixels.width(), 1)), 1)};
    const auto cover = [](Index first, Index count, Index perBucket, Index limit) {
        const Index start = first / perBucket * perBucket;
        return std::pair(start, std::min(divideUp(first + count, perBucket) * perBucket, limit) - start);
    };
    std::tie(plan.cells.row, plan.cells.rows) = cover(wanted.row, wanted.rows, plan.rowsPerBucket, whole.rows);
    std::tie(plan.cells.column, plan.cells.columns) =
        cover(wanted.column, wanted.columns, plan.columnsPerBucket, whole.columns);
    return plan;
}

CellRect LayerPlan::bucketOf(CellPosition cell) const {
    const Index row = cell.row / rowsPerBucket * rowsPerBucket;
    const Index column = cell.column / columnsPerBucket * columnsPerBucket;
    return {row, column, std::min(rowsPerBucket, cells.row + cells.rows - row),
            std::min(columnsPerBucket, cells.column + cells.columns - column)};
}

bool MapLayer::isLit(std::size_t bucket, const Brush& brush) const {
    if (plan.brush == brush)
        return grid.lit[bucket] != 0;
    const auto extremesOf = [&](Channel channel) {
        return grid.extremes[grid.extremes[channel].empty() ? Baseline : channel][bucket];
    };
    if (brush.kind == Brush::Kind::Differences)
        return mayOverlap(extremesOf(Difference), brush.first);
    if (brush.kind == Brush::Kind::Values)
        return mayOverlap(extremesOf(Baseline), brush.first) || mayOverlap(extremesOf(Target), brush.first);
    return mayOverlap(extremesOf(Baseline), brush.first) && mayOverlap(extremesOf(Target), brush.second);
}

std::vector<BucketRun> bucketRuns(const Interval& view, int pixels, Index firstCell, Index cells, Index perBucket) {
    const auto cellUnder = [&](int pixel) {
        return static_cast<Index>(std::lerp(view.low, view.high, (pixel + 0.5) / pixels)) - firstCell;
    };
    const Index firstInView = static_cast<Index>(view.low) - firstCell;
    const Index lastInView = static_cast<Index>(std::ceil(view.high)) - 1 - firstCell;
    std::vector<BucketRun> runs(pixels);
    for (int pixel = 0; pixel < pixels; ++pixel) {
        const Index first = pixel == 0 ? firstInView : cellUnder(pixel);
        const Index next = pixel + 1 == pixels ? lastInView : cellUnder(pixel + 1);
        if (first < 0 || next >= cells)
            continue;
        // Up to the bucket that the next pixel starts with; the last pixel takes what is left.
        const Index last = pixel + 1 == pixels ? next / perBucket : next / perBucket - 1;
        runs[pixel] = {first / perBucket, std::max(last, first / perBucket)};
    }
    return runs;
}

QImage rasterise(const MapContent& content, const Viewport& viewport, QSize pixels, QRgb paper) {
    QImage image(pixels, QImage::Format_RGB32);
    const Colourer colourer(content.scale);
    const LayerRuns coarse(content.overview.get(), viewport, pixels);
    const LayerRuns fine(content.detail.get(), viewport, pixels);
    for (int y = 0; y < pixels.height(); ++y) {
        auto* line = reinterpret_cast<QRgb*>(image.scanLine(y));
        if (y > 0 && coarse.rows[y] == coarse.rows[y - 1] && fine.rows[y] == fine.rows[y - 1]) {
            std::memcpy(line, image.constScanLine(y - 1), image.bytesPerLine());
            continue;
        }
        const LayerRuns* previous = nullptr;
        for (int x = 0; x < pixels.width(); ++x) {
            const LayerRuns& runs = fine.rows[y].first >= 0 && fine.columns[x].first >= 0 ? fine : coarse;
            if (&runs == previous && runs.columns[x] == runs.columns[x - 1])
                line[x] = line[x - 1];
            else if (runs.rows[y].first < 0 || runs.columns[x].first < 0)
                line[x] = paper;
            else
                line[x] = colourOf(content, colourer, *runs.layer, runs.rows[y], runs.columns[x], paper);
            previous = &runs;
        }
    }
    return image;
}

} // namespace ts::gui
