#pragma once

#include "app/gui/plots/ColourBar.h"
#include "app/gui/plots/SeriesPlot.h"
#include "app/gui/tensorplots/MapLook.h"
#include "core/anatomy/AxisSums.h"

namespace ts::gui {

/// The sums of each row and each column of a slice, or of runs of them if there are very many.
struct SliceProfiles {
    /// Whether a slice of this subject has any.
    static bool suit(const Subject& subject, const Slice& slice) {
        return subject.hasCells() && !slice.isVector() && !subject.transform && !subject.isPreview;
    }
    static SliceProfiles of(const Subject& subject, const Slice& slice, const Control& control);

    std::vector<AxisCut> cuts;
    /// The rows', then the columns'.
    std::vector<std::vector<Squares>> sums;
};

/// The maps of a view side by side in frames of one size, with their profiles and colour bars. It reads nothing.
class MapBoard : public QWidget {
    Q_OBJECT

public:
    explicit MapBoard(PairView& view);

    Heatmap& map(Channel channel) const { return *m_maps[channel]; }
    /// A map that is shown.
    Heatmap& leadingMap() const { return *m_maps[m_enlarged.value_or(Baseline)]; }
    /// Enlarges one map, or restores all.
    void toggleEnlarged(Channel channel);

    /// Takes on the view's subject and slice, and makes room for their labels.
    void prepare();
    void showNotes(const QString& note);
    /// The view must have its summary. `flickers` shows the baseline in the target's place.
    void showCells(const MapLook& look, const MapLayerPtr& detail = {}, bool flickers = false);
    void showProfiles(const SliceProfiles& profiles);

protected:
    void resizeEvent(QResizeEvent*) override { arrange(); }

private:
    std::vector<Channel> shownChannels() const;
    void arrange();
    void followView();

    PairView& m_view;
    std::array<Heatmap*, 3> m_maps{};
    std::array<SeriesPlot*, 3> m_columnProfiles{};
    SeriesPlot* m_rowProfile = new SeriesPlot(Qt::Vertical, this);
    ColourBar* m_valueBar = new ColourBar(this);
    ColourBar* m_differenceBar = new ColourBar(this);
    std::optional<Channel> m_enlarged;
};

/// The room, in digits, that these labels need down the side of a plot, up to `most`.
int digitsFor(const QStringList& labels, const QFont& font, int most);

} // namespace ts::gui
