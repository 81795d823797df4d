#pragma once

// How the maps of a slice are read and dressed, in the window and in pictures alike.
#include "app/gui/plots/ColourBar.h"
#include "app/gui/plots/Heatmap.h"
#include "app/gui/tensorplots/PairView.h"
#include "core/compute/Backend.h"

namespace ts::gui {

/// The first pass over a slice, for maps of this many pixels.
SliceSummary summariseSlice(const Subject& subject, const Slice& slice, DifferenceKind kind, QSize pixels,
                            const Backend& backend, const Control& control);
/// The value of each channel of a subject with one element.
QStringList scalarTexts(const ScanRequest& request);

/// The colours and labels of a view that has its summary.
class MapLook {
public:
    MapLook(const PairView& view, const ColourChoice& choice, bool dark);

    /// The map in the place of one channel may show another.
    void dress(Heatmap& map, Channel place, Channel channel, const MapLayerPtr& detail = {}) const;
    /// `left` is where the first map has its area.
    void dress(ColourBar& bar, bool isOfDifference, int left) const;
    /// Whether any map has the colours of magnitudes.
    bool usesRamp() const;

private:
    QString scaleName() const;

    const PairView& m_view;
    const ColourChoice& m_choice;
    ColourScale m_values;
    ColourScale m_differences;
};

/// The room that a slice's maps need for their ticks.
int tickDigitsOf(const Slice& slice);
/// "1 pixel = 4×2 cells"; empty if every cell is drawn.
QString poolingText(const Slice& slice, const LayerPlan& plan);

} // namespace ts::gui
