#pragma once

#include "app/gui/plots/ColourBar.h"
#include "app/gui/plots/Heatmap.h"
#include "app/gui/shell/Controls.h"
#include "app/gui/shell/Session.h"
#include "app/gui/tensorplots/MapBoard.h"
#include "app/gui/tensorview/ColourControls.h"

#include <QGridLayout>

namespace ts::gui {

/// The three linked heatmaps. One pass over the slice gives their overview; each pan, zoom or brush is drawn at once
/// from what is at hand, while a pass over the cells in view makes it exact.
class MapsPanel : public QWidget {
    Q_OBJECT

public:
    MapsPanel(Session& session, PairView& view);

    Heatmap& map(Channel channel) { return m_board->map(channel); }
    /// The channel that a widget shows, if it is one of the maps.
    std::optional<Channel> channelOf(const QWidget* widget) const;
    /// A map that is shown.
    Heatmap& leadingMap() { return m_board->leadingMap(); }
    ColourControls& colours() { return *m_colours; }
    /// Enlarges one map, or restores all three.
    void toggleEnlarged(Channel channel);
    /// Shows the baseline in the target's place.
    void setFlicker(bool held);
    /// The layer that is drawn at a cell; null while the slice is being read.
    const MapLayer* layerAt(CellPosition cell) const;

signals:
    /// Other layers are drawn, so a pixel may stand for other cells.
    void layersChanged();

protected:
    void showEvent(QShowEvent*) override { readProfiles(); }
    void changeEvent(QEvent* event) override;

private:
    void keepSubject();
    void readProfiles();
    void readSlice();
    void readDetail();
    void showNotes(const QString& note);
    void showScalar();
    void repaintMaps();
    void describePooling();

    Session& m_session;
    PairView& m_view;
    ColourControls* m_colours;
    QComboBox* m_differenceKind;
    ElidedLabel* m_pooling = new ElidedLabel("pooling");
    MapBoard* m_board = new MapBoard(m_view);
    bool m_flicker = false;
    MapLayerPtr m_detail;
    std::optional<LayerPlan> m_wantedDetail;
    bool m_needsProfiles = false;
    LatestJob m_profileJob;
    LatestJob m_sliceJob;
    LatestJob m_detailJob;
    std::array<Lease, 2> m_leases;
    LatestJob m_keepJob;
};

} // namespace ts::gui
