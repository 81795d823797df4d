#pragma once

#include "app/gui/plots/ColourScale.h"
#include "app/gui/plots/Viewport.h"

#include <QImage>

namespace ts::gui {

/// Which cells a PooledGrid covers, and how many each bucket takes.
struct LayerPlan {
    CellRect cells;
    Index rowsPerBucket = 1;
    Index columnsPerBucket = 1;
    std::optional<Brush> brush;

    /// The plan for `wanted` cells of a `whole` plane, with no bucket smaller than a pixel. Buckets are counted from
    /// the plane's corner, so that a pan does not shuffle them.
    static LayerPlan covering(const CellRect& wanted, const CellRect& whole, QSize pixels);
    bool isPooled() const { return rowsPerBucket > 1 || columnsPerBucket > 1; }
    /// The cells of the bucket that holds `cell`.
    CellRect bucketOf(CellPosition cell) const;
    bool operator==(const LayerPlan&) const = default;
};

struct MapLayer {
    LayerPlan plan;
    PooledGrid grid;

    /// Whether a bucket has a cell that `brush` matches. Unless the layer was pooled with that brush, this is a guess
    /// from the bucket's extremes, which errs towards yes.
    bool isLit(std::size_t bucket, const Brush& brush) const;
};

using MapLayerPtr = std::shared_ptr<const MapLayer>;

/// Everything that decides how a map looks, apart from the view.
struct MapContent {
    /// The whole plane, which stands in wherever the detail is missing.
    MapLayerPtr overview;
    MapLayerPtr detail;
    Channel channel = Baseline;
    ColourScale scale;
    /// A bucket shows its cell that is farthest from this.
    double centre = 0;
    std::optional<Brush> brush;
    /// For printing values.
    bool integers = false;
    /// An empty bucket is of cells that are left out, and not of none.
    bool hasGaps = false;
    /// Of a printed value; with 0, none is printed.
    int mostDigits = 15;
    /// Otherwise NaN and infinity keep their marks among printed values.
    bool printsNonFinite = true;

    /// The finest layer that holds the cell.
    const MapLayer& layerAt(CellPosition cell) const {
        return detail && detail->plan.cells.contains(cell) ? *detail : *overview;
    }
    bool operator==(const MapContent&) const = default;
};

/// The buckets along one axis that a pixel stands for; `first` is negative if the layer does not reach it.
struct BucketRun {
    Index first = -1;
    Index last = -1;
    bool operator==(const BucketRun&) const = default;
};

/// Gives every bucket in view to some pixel, so that none is skipped however the two are aligned.
std::vector<BucketRun> bucketRuns(const Interval& view, int pixels, Index firstCell, Index cells, Index perBucket);

/// The cells in view, one colour a device pixel and never smoothed. With a brush, what it misses fades to `paper`.
QImage rasterise(const MapContent& content, const Viewport& viewport, QSize pixels, QRgb paper);

} // namespace ts::gui
