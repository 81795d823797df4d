#include "app/gui/report/TensorPictures.h"

#include "app/gui/plots/HistogramPlot.h"
#include "app/gui/tensorplots/ChannelPlot.h"
#include "app/gui/tensorplots/Findings.h"
#include "app/gui/tensorplots/MapLook.h"
#include "app/gui/tensorplots/PairPlots.h"
#include "app/gui/tensorplots/RotationPlots.h"
#include "core/compare/ComparisonOutput.h"
#include "core/rotate/RotationOutput.h"

namespace ts::gui {
namespace {

constexpr int textHeight = 22;

/// The maps of one slice side by side, above their colour bars.
class MapRow {
public:
    MapRow(Subject subject, Slice slice, const QRect& place, const Backend& backend, const Control& control)
        : m_subject(std::move(subject)), m_slice(std::move(slice)), m_place(place) {
        constexpr QSize margins(76, 140); // a little more than a map's, so that every bucket has a pixel
        if (m_subject.first->count() == 1)
            m_scalars = scalarTexts({m_subject.first, m_subject.second, Box::whole(m_slice.shape)});
        else
            m_summary = std::make_shared<const SliceSummary>(summariseSlice(m_subject, m_slice, DifferenceKind::Signed,
                                                                            QSize(mapWidth(), place.height()) - margins,
                                                                            backend, control));
    }

    /// Null for a single element.
    const SliceSummaryPtr& summary() const { return m_summary; }
    void setOutlines(std::vector<CellRect> outlines) { m_outlines = std::move(outlines); }

    void draw(Sheet& sheet) const {
        PairView view;
        view.setSubject(m_subject);
        view.setSlice(m_slice);
        view.setSummary(m_summary);
        view.viewport().setOutlines(m_outlines);
        if (m_summary && m_summary->worstPosition)
            view.viewport().setRings({m_slice.cellOf(coordinateOf(*m_summary->worstPosition, m_slice.shape))});
        const ColourChoice colours;
        const int barHeight = ColourBar().sizeHint().height();
        const QRect maps = m_place.adjusted(0, textHeight, 0, -barHeight);
        int left = 0;
        for (int at = 0; at < mapCount(); ++at) {
            const Channel channel = allChannels[at];
            Heatmap map(view.viewport());
            map.setTickDigits(tickDigitsOf(m_slice));
            if (m_summary) {
                MapLook(view, colours, false).dress(map, channel, channel);
            } else {
                map.setTitle(view.nameOf(channel), view.penOf(channel));
                map.setNote(m_scalars[at]);
            }
            sheet.draw(map, {maps.left() + at * mapWidth(), maps.top(), mapWidth(), maps.height()});
            left = map.area().left();
        }
        if (!m_summary)
            return;
        for (int at = 0; at < mapCount(); at += 2) {
            ColourBar bar;
            MapLook(view, colours, false).dress(bar, at == Difference, left);
            sheet.draw(bar,
                       {maps.left() + at * mapWidth(), maps.bottom() + 1, (at == 0 ? 2 : 1) * mapWidth(), barHeight});
        }
        const QString pooling = poolingText(m_slice, m_summary->overview->plan);
        sheet.write({m_place.topLeft(), QSize(m_place.width(), textHeight)},
                    pooling.isEmpty() ? QObject::tr("Every cell is drawn") : pooling, &Ink::faint, {},
                    Qt::AlignHCenter);
    }

private:
    int mapCount() const { return m_subject.hasDifference() ? 3 : 2; }
    int mapWidth() const { return m_place.width() / mapCount(); }

    Subject m_subject;
    Slice m_slice;
    QRect m_place;
    SliceSummaryPtr m_summary;
    QStringList m_scalars;
    std::vector<CellRect> m_outlines;
};

void writeRotationHeading(Sheet& sheet, const RotationStudy& study, const QString& whose, int width) {
    QFont bold;
    bold.setBold(true);
    QRect line(8, 6, width - 16, textHeight);
    sheet.write(line.translated(0, textHeight), rotationWarningText(study), &Ink::doubtful);
    line.setRight(line.right() - 16 - sheet.write(line, shown(gainText(study)), gainPen(study), bold, Qt::AlignRight));
    line.setLeft(line.left() + 16 +
                 sheet.write(line.adjusted(0, 0, -line.width() / 2, 0), shown(study.name), &Ink::text, bold));
    sheet.write(line, rotationKindText(study, whose));
}

} // namespace

std::optional<Picture> pairPicture(const PairRow& row, const results::Preview* preview, const Backend& backend,
                                   const Control& control) {
    constexpr QSize size(1100, 380);
    const Subject subject = pairSubject(row, preview);
    if (!subject.hasCells())
        return std::nullopt;
    Slice slice = Slice::of(subject.first->shape());
    if (const std::optional<Coordinate> worst = worstCoordinate(row); worst && slice.shape == row.target->shape())
        slice = slice.through(*worst);
    MapRow maps(subject, slice, QRect({}, size), backend, control);
    maps.setOutlines(outlinesOf(row, slice));
    return Picture{size, [maps](Sheet& sheet) { maps.draw(sheet); }};
}

Picture errorPicture(const Roster& roster) {
    static constexpr QRect place(0, 0, 900, 190);
    const Table table = roster.table();
    return {place.size(), [roster, table, bars = stripBars(roster, table.columns.back())](Sheet& sheet) {
                ErrorStrip strip;
                showBars(strip, bars, roster, table.columns.back());
                sheet.draw(strip, place);
            }};
}

Picture rotationPicture(const std::shared_ptr<const RotationStudy>& study, const QString& whose, Channel side,
                        const BackendPtr& backend, const Control& control) {
    static constexpr QSize size(1280, 860);
    static constexpr int lowerTop = 570;
    const std::array<Pen, 2> pens{penOfSide(side), &Ink::accent};
    const Subject subject = rotationSubject(study, backend, pens[0]);
    const MapRow maps(subject, Slice::of(subject.first->shape()),
                      QRect(QPoint(0, 2 * textHeight), QPoint(size.width() - 1, lowerTop - 8)), *backend, control);

    Interval range;
    for (const Channel channel : {Baseline, Target})
        range.include(maps.summary() ? maps.summary()->channels[channel].values() : Interval());
    ScanRequest request{subject.first, subject.second, Box::whole(subject.first->shape())};
    const Bins bins{drawable(range), 81};
    request.valueBins = bins;
    request.differenceBins = bins;
    const auto counts = backend->scan(request, control).histograms;

    return {size, [=](Sheet& sheet) {
                const auto lower = [](int left, int right) {
                    return QRect(left, lowerTop, right - left, size.height() - lowerTop - 4);
                };
                writeRotationHeading(sheet, *study, whose, size.width());
                maps.draw(sheet);
                Viewport channels;
                channels.reset(1, study->plan.dim);
                ChannelPlot maxima(channels);
                maxima.setStudy(study, pens);
                sheet.draw(maxima, lower(0, 560));

                HistogramPlot histogram;
                histogram.setTitle(QObject::tr("Values"));
                histogram.setSeries(bins,
                                    {{"original", pens[0], counts[Baseline]}, {"rotated", pens[1], counts[Target]}});
                histogram.setLegend(
                    {{Mark::Line, QObject::tr("original"), pens[0]}, {Mark::Line, QObject::tr("rotated"), pens[1]}});
                histogram.setRange(bins.range);
                histogram.setAxisLabels(QObject::tr("value"), histogram.yAxis().label);
                sheet.draw(histogram, lower(560, 960));

                TextCard figures(3);
                showFigureLines(figures, *study, pens[0]);
                sheet.draw(figures, lower(960, size.width()));
            }};
}

Picture magnitudePicture(const AccuracyPtr& accuracy) {
    static constexpr QRect place(0, 0, 800, 1000);
    return {place.size(), [findings = Findings(accuracy)](Sheet& sheet) {
                RangePlot plot;
                findings.drawIn(plot);
                sheet.draw(plot, place);
            }};
}

} // namespace ts::gui
