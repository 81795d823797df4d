#pragma once

#include "app/gui/plots/TextCard.h"
#include "app/gui/tensorplots/ChannelPlot.h"
#include "app/gui/tensorview/CellFinder.h"
#include "app/gui/tensorview/DistributionPanel.h"
#include "core/rotate/RotatedValues.h"

#include <QSplitter>

namespace ts::gui {

/// One tensor before and after rotation: linked heatmaps of its rows, channel maxima, histograms and figures.
class RotationView : public QWidget {
    Q_OBJECT
public:
    using StudyPtr = std::shared_ptr<const RotationStudy>;

    explicit RotationView(Session& session);
    ~RotationView() override;

    /// Goes between the heading and the maps.
    void addControls(QWidget* controls);
    /// `whose` names the tensor's source, and `pen` is that source's colour. `tokens` may name its rows.
    void showStudy(const StudyPtr& study, const std::optional<RotatedValues>& values, const QString& whose, Pen pen,
                   const QStringList& tokens);
    /// Says why there is nothing to draw.
    void showNote(const QString& name, const QString& note);
    /// Dims what is shown until the next study or note.
    void setStale();

    /// What rotation gains, in a line; empty while nothing is drawn.
    const QString& verdict() const { return m_gain->text(); }
    PairView& view() { return m_view; }
    MapsPanel& maps() { return *m_maps; }
    CellFinder& finder() { return m_finder; }
    QSplitter& splitter() { return *m_splitter; }

private:
    Session& m_session;
    PairView m_view;
    MapsPanel* m_maps = new MapsPanel(m_session, m_view);
    CellFinder m_finder{m_session, m_view, *m_maps};
    QSplitter* m_splitter = new QSplitter(Qt::Vertical);
    ChannelPlot* m_channels = new ChannelPlot(m_view.viewport());
    TextCard* m_figures = new TextCard(3);
    ElidedLabel* m_name = new ElidedLabel("rotatedName");
    ElidedLabel* m_kind = new ElidedLabel("rotatedKind");
    ElidedLabel* m_gain = new ElidedLabel("gain");
    ElidedLabel* m_warning = new ElidedLabel("rotationWarning");
    ElidedLabel* m_values = new ElidedLabel("rotatedValues");
};

} // namespace ts::gui
