#include "app/gui/report/TensorPictures.h"

#include "app/gui/plots/HistogramPlot.h"
#include "app/gui/report/MapsPicture.h"
#include "app/gui/report/Paper.h"
#include "app/gui/tensorplots/ChannelPlot.h"
#include "app/gui/tensorplots/Findings.h"
#include "app/gui/tensorplots/RotationPlots.h"
#include "core/rotate/RotationOutput.h"

namespace ts::gui {
namespace {

constexpr int textHeight = 22;

void writeRotationHeading(Sheet& sheet, const RotationStudy& study, const QString& whose, int width) {
    const QFont plain = paperFont(12);
    const QFont bold = paperFont(12, true);
    QRect line(8, 0, width - 16, textHeight);
    QRect second = line.translated(0, textHeight);
    second.setLeft(second.left() + 16 + sheet.write(second, shown(gainText(study)), gainPen(study), bold));
    sheet.write(second, rotationWarningText(study), &Ink::doubtful, plain);
    line.setLeft(line.left() + 16 +
                 sheet.write(line.adjusted(0, 0, -line.width() / 2, 0), shown(study.name), &Ink::text, bold));
    sheet.write(line, rotationKindText(study, whose), &Ink::text, plain);
}

} // namespace

QString whoseRotation(Channel side) {
    return side == Baseline ? QObject::tr("baseline")
           : side == Target ? QObject::tr("target")
                            : QObject::tr("target − baseline");
}

Picture rotationPicture(const std::shared_ptr<const RotationStudy>& study, const QString& whose, Channel side,
                        int width, const BackendPtr& backend, const Control& control) {
    // A narrow picture has the plot of the channels in a row of its own.
    const bool isWide = width >= 1200;
    const QSize size(width, 860);
    const int lowerTop = isWide ? 570 : 420;
    const QRect channelsPlace(0, lowerTop, isWide ? 560 : width, isWide ? 286 : 200);
    const QRect figuresPlace(QPoint(width - 320, isWide ? lowerTop : channelsPlace.bottom() + 4),
                             QPoint(width - 1, 855));
    const QRect histogramPlace(QPoint(isWide ? channelsPlace.width() : 0, figuresPlace.top()),
                               figuresPlace.bottomLeft());
    const std::array<Pen, 2> pens{penOfSide(side), &Ink::accent};
    const Subject subject = rotationSubject(study, backend, pens[0]);
    PairView view;
    view.setSubject(subject);
    const MapsPicture maps(view, {}, {width, lowerTop - 8 - 2 * textHeight}, *backend, control);

    Interval range;
    for (const Channel channel : {Baseline, Target})
        range.include(maps.summary() ? maps.summary()->channels[channel].values() : Interval());
    ScanRequest request{subject.first, subject.second, Box::whole(subject.first->shape())};
    const Bins bins{drawable(range), 81};
    request.valueBins = bins;
    request.differenceBins = bins;
    const auto counts = backend->scan(request, control).histograms;

    return {size, [=](Sheet& sheet) {
                writeRotationHeading(sheet, *study, whose, size.width());
                maps.draw(sheet, {0, 2 * textHeight});
                Viewport channels;
                channels.reset(1, study->plan.dim);
                ChannelPlot maxima(channels);
                fitToPaper(maxima, channelsPlace.size());
                maxima.setStudy(study, pens);
                sheet.draw(maxima, channelsPlace);

                HistogramPlot histogram;
                fitToPaper(histogram, histogramPlace.size());
                histogram.setTitle(QObject::tr("Values"));
                histogram.setSeries(bins,
                                    {{"original", pens[0], counts[Baseline]}, {"rotated", pens[1], counts[Target]}});
                histogram.setLegend(
                    {{Mark::Line, QObject::tr("original"), pens[0]}, {Mark::Line, QObject::tr("rotated"), pens[1]}});
                histogram.setRange(bins.range);
                histogram.setAxisLabels(QObject::tr("value"), histogram.yAxis().label);
                sheet.draw(histogram, histogramPlace);

                TextCard figures(3);
                fitToPaper(figures, figuresPlace.size());
                showFigureLines(figures, *study, pens[0]);
                sheet.draw(figures, figuresPlace);
            }};
}

Picture magnitudePicture(const AccuracyPtr& accuracy, QSize size, std::optional<std::size_t> selectedRow) {
    return {size, [=, findings = Findings(accuracy)](Sheet& sheet) {
                RangePlot plot;
                fitToPaper(plot, size);
                findings.drawIn(plot);
                plot.setSelected(selectedRow);
                sheet.draw(plot, QRect({}, size));
            }};
}

} // namespace ts::gui
