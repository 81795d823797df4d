#pragma once

#include "app/gui/plots/Plot.h"
#include "app/gui/plots/Viewport.h"
#include "core/rotate/RotationStudy.h"

namespace ts::gui {

/// The largest magnitude in each channel before and after, over the columns that the maps show. Channels that share a
/// pixel show their largest.
class ChannelPlot : public Plot {
    Q_OBJECT
public:
    explicit ChannelPlot(Viewport& viewport);

    void setStudy(std::shared_ptr<const RotationStudy> study, std::array<Pen, 2> pens);
    QString dataText() const override;
    void fit() override { m_viewport.fit(); }

protected:
    void paintData(QPainter& painter, const Ink& ink) override;
    void zoomAbout(QPointF point, double factor) override;

private:
    void followView();
    Index channelsPerBar() const;
    void paintTopChannel(QPainter& painter, const Ink& ink) const;

    Viewport& m_viewport;
    std::shared_ptr<const RotationStudy> m_study;
    std::array<Pen, 2> m_pens{};
};

} // namespace ts::gui
