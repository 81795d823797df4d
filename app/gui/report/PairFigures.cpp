#include "app/gui/report/PairFigures.h"

#include "app/gui/plots/ColourBar.h"
#include "app/gui/plots/DensityPlot.h"
#include "app/gui/plots/Heatmap.h"
#include "app/gui/plots/HistogramPlot.h"
#include "app/gui/plots/Picture.h"
#include "app/gui/report/ReportFile.h"
#include "app/gui/tensorplots/SliceSummary.h"
#include "core/compare/FigureData.h"
#include "core/tensor/StoredTensor.h"

#include <QFontDatabase>
#include <QPainter>

#include <fmt/format.h>

#include <deque>
#include <future>

namespace ts::gui {
namespace {

// A plot is 5 × 3.5 inches at 150 dpi: it is laid out at 100 to the inch and drawn half as large again.
constexpr QSize plotSize(500, 350);
constexpr double printMagnification = 1.5;
constexpr int lineHeight = 18;
constexpr QSize mapPixels(600, 340); // a little less than a map's area, so that every bucket has a pixel

void drawMapWithBar(Sheet& sheet, Heatmap& map, const QRect& place, const QString& caption) {
    ColourBar bar;
    const int barHeight = bar.sizeHint().height() + 4;
    sheet.draw(map, place.adjusted(0, 0, 0, -barHeight));
    bar.setExponentTicks(true);
    bar.setScale(map.content().overview ? std::optional(map.content().scale) : std::nullopt, caption,
                 map.area().left());
    sheet.draw(bar, place.adjusted(0, place.height() - barHeight, 0, 0));
}

QImage printedImage(Picture picture) {
    constexpr int dotsPerMetre = 5906;
    picture.magnification = printMagnification;
    QImage image = picture.image();
    image.setDotsPerMeterX(dotsPerMetre);
    image.setDotsPerMeterY(dotsPerMetre);
    return image;
}

SliceSummary summarise(ScanRequest request, const Backend& backend, const Control& control) {
    const CellRect cells{0, 0, request.box.extent[0], request.box.extent[1]};
    const LayerPlan plan = LayerPlan::covering(cells, cells, mapPixels);
    request.wantsStats = true;
    request.sampleCount = SliceSummary::sampledCells;
    request.pooling = {0, 1, plan.rowsPerBucket, plan.columnsPerBucket};
    return SliceSummary::of(backend.scan(request, control), plan);
}

ScanRequest requestFor(const TensorPtr& first, const TensorPtr& second) {
    const Shape shape = figureShape((second ? second : first)->shape());
    return {reshaped(first, shape),
            second ? reshaped(second, shape) : nullptr,
            Box::whole(shape),
            {DifferenceKind::Absolute, false}};
}

/// The least and largest magnitude, zero included.
Interval magnitudesOf(const Stats& stats) {
    return stats.finite > 0 ? Interval{stats.zeros > 0 ? 0 : stats.leastMagnitude, stats.largestMagnitude()}
                            : Interval();
}

/// The range of log10(|v| + 1e-10), with ends that are sure to hold the extremes.
Interval exponentsOf(const Interval& magnitudes) {
    return magnitudes.low > magnitudes.high
               ? Interval{-10, -10}
               : Interval{std::log10(magnitudes.low + Bins::logFloor), std::log10(magnitudes.high + Bins::logFloor)};
}

class PairFigure {
public:
    PairFigure(const PairRow& row, const Backend& backend, const Control& control, Sheet& sheet)
        : m_row(row), m_backend(backend), m_control(control), m_sheet(sheet) {}

    static QSize sizeOf(const PairRow& row) {
        return {2 * plotSize.width(), topOf(row) + (row.isComparable() ? 6 : 2) * plotSize.height()};
    }

    void draw() {
        const std::string leftOut = m_row.leftOutText();
        write(0, shown(m_row.label() + (m_row.isOfComplexValues() ? ", as magnitudes" : "") +
                       (leftOut.empty() ? "" : " (" + leftOut + ")")));
        if (!m_row.isComparable()) {
            for (const Channel side : {Baseline, Target}) {
                const ScanRequest request = requestFor(side == Baseline ? m_row.baseline : m_row.target, nullptr);
                drawValues(side, Baseline, request, summarise(request, m_backend, m_control));
            }
            return;
        }
        ScanRequest request = requestFor(m_row.baseline, m_row.target);
        request.omission = m_row.omission();
        const SliceSummary summary = summarise(request, m_backend, m_control);
        for (const Channel channel : allChannels)
            drawValues(channel, channel, request, summary);
        drawCounts(request, summary, false);
        drawCounts(request, summary, true);
        drawSamples();
    }

private:
    static constexpr std::array<const char*, 3> names{"Baseline", "Target", "Abs Diff"};

    static int topOf(const PairRow& row) { return (row.isComparable() ? 4 : 3) * lineHeight + 12; }

    void write(int line, const QString& text) {
        QFont font("monospace");
        font.setStyleHint(QFont::Monospace);
        font.setPixelSize(13);
        m_sheet.write({12, lineHeight * line + 4, 2 * plotSize.width() - 24, lineHeight}, text, &Ink::text, font);
    }

    QRect place(std::size_t line, int column) const {
        return {QPoint(column * plotSize.width(), topOf(m_row) + static_cast<int>(line) * plotSize.height()), plotSize};
    }

    void drawMap(const QRect& at, const QString& title, const SliceSummary& summary, Channel channel,
                 const ColourScale& scale) {
        const LayerPlan& plan = summary.overview->plan;
        Viewport viewport;
        viewport.reset(plan.cells.rows, plan.cells.columns);
        Heatmap map(viewport);
        map.setTitle(title);
        map.setTickDigits(5);
        map.setAxisLabels("column", "row");
        map.setLegend(nonFiniteLegend(summary.channels[channel].stats));
        if (summary.channels[channel].stats.count() == 0)
            map.setNote("Empty");
        else
            map.setContent({.overview = summary.overview,
                            .channel = channel,
                            .scale = scale,
                            .centre = summary.centreOf(channel),
                            .hasGaps = m_row.omission().isActive()});
        const QString pooling =
            plan.isPooled() ? QString(", 1 pixel = %1×%2 cells").arg(plan.rowsPerBucket).arg(plan.columnsPerBucket)
                            : "";
        drawMapWithBar(m_sheet, map, at, (scale.log ? "magnitude, log10 scale" : "value") + pooling);
    }

    void drawValues(Channel line, Channel channel, const ScanRequest& request, const SliceSummary& summary) {
        const Stats& stats = summary.channels[channel].stats;
        const auto figure = [](std::optional<double> value) { return value.value_or(std::nan("")); };
        write(static_cast<int>(line) + 1,
              QString::fromStdString(fmt::format("{}: shape=({}, {}), min={:.4g}, max={:.4g}, mean={:.4g}, std={:.4g}",
                                                 names[line], request.box.extent[0], request.box.extent[1],
                                                 figure(stats.min()), figure(stats.max()), figure(stats.mean()),
                                                 figure(stats.deviation()))));
        const Interval magnitudes = stats.finite > 0 ? magnitudesOf(stats) : Interval{1, 1};
        const Interval floored =
            drawable({std::max(magnitudes.low, Bins::logFloor), std::max(magnitudes.high, Bins::logFloor)});
        drawMap(place(line, 0), names[line], summary, channel, {.range = drawable({stats.low, stats.high})});
        drawMap(place(line, 1), QString("%1 (log10)").arg(names[line]), summary, channel,
                {.range = floored, .log = true, .marksZero = false});
    }

    void drawCounts(ScanRequest request, const SliceSummary& summary, bool log) {
        Interval magnitudes = magnitudesOf(summary.channels[Baseline].stats);
        magnitudes.include(magnitudesOf(summary.channels[Target].stats));
        const double reach =
            magnitudes.high > 0 ? std::min(1.05 * magnitudes.high, std::numeric_limits<double>::max()) : 1;
        const Interval differences = magnitudesOf(summary.channels[Difference].stats);
        const Interval exponents = exponentsOf(magnitudes);
        request.valueBins = {log ? Interval{exponents.low - 0.5, exponents.high + 0.5} : Interval{-reach, reach}, 200,
                             log};
        request.differenceBins = {drawable(log ? exponentsOf(differences) : differences), 100, log};
        ScanResult scan = m_backend.scan(request, m_control);
        const QString suffix = log ? " (log10)" : "";

        HistogramPlot histogram;
        histogram.setTitle("Histogram of Abs Diff" + suffix);
        histogram.setSeries(*request.differenceBins,
                            {{"count", &Ink::baseline, std::move(scan.histograms[Difference])}});
        histogram.setRange(request.differenceBins->range);
        histogram.setTickDigits(5);
        histogram.setAxisLabels("|target − baseline|", histogram.yAxis().label);
        histogram.setLegend(nonFiniteLegend(summary.channels[Difference].stats, " left out"));
        m_sheet.draw(histogram, place(3, log ? 1 : 0));

        DensityPlot density;
        density.setTitle("Hist2D" + suffix);
        density.setTickDigits(6);
        density.setAxisLabels(log ? "|baseline|" : "baseline", log ? "|target|" : "target");
        density.setCounts(*request.valueBins, std::move(scan.density));
        density.setRange(request.valueBins->range);
        m_sheet.draw(density, place(4, log ? 1 : 0));
    }

    void drawSamples() {
        const std::vector<Index> positions = samplePositions(m_row.target->count(), 10'000);
        const auto side = static_cast<Index>(std::sqrt(static_cast<double>(positions.size())));
        const auto sampled = [&](const Tensor& tensor) {
            std::vector<double> values(side * side);
            for (std::size_t i = 0; i < values.size(); ++i)
                values[i] = static_cast<double>(tensor.valuesIn(positions[i], 1).front());
            return tensorInMemory(DType::F64, {side, side}, values);
        };
        ScanRequest request{sampled(*m_row.baseline), sampled(*m_row.target), Box::whole({side, side})};
        if (const Omission omission = m_row.omission(); omission.isActive()) {
            const auto gaps = std::make_shared<std::vector<Gap>>(positions.size());
            std::ranges::transform(positions, gaps->begin(), [&](Index position) { return omission.gapAt(position); });
            request.omission = {omission.maskBelow, gaps};
        }
        const SliceSummary summary = summarise(request, m_backend, m_control);
        Interval range = summary.channels[Baseline].values();
        range.include(summary.channels[Target].values());
        for (const Channel channel : {Baseline, Target})
            drawMap(place(5, static_cast<int>(channel)), QString("%1, sampled").arg(names[channel]), summary, channel,
                    {.range = drawable(range)});
    }

    const PairRow& m_row;
    const Backend& m_backend;
    const Control& m_control;
    Sheet& m_sheet;
};

/// The six rows of plots of a measured row, or the two of a shape mismatch. It reads the tensors as it is painted.
Picture pairFigure(const PairRow& row, const Backend& backend, const Control& control) {
    return {PairFigure::sizeOf(row), [&row, &backend, control](Sheet& sheet) {
                PairFigure(row, backend, control.quiet(), sheet).draw();
                control.report(1);
            }};
}

} // namespace

std::optional<Picture> perTokenPicture(const std::vector<PairRow>& rows, QSize most) {
    std::vector<const PairRow*> listed;
    Index tokens = 0;
    for (const PairRow& row : rows) {
        if (row.metrics && row.metrics->perToken) {
            listed.push_back(&row);
            tokens = std::max(tokens, std::ssize(*row.metrics->perToken));
        }
    }
    if (tokens == 0)
        return {};

    const CellRect cells{0, 0, std::ssize(listed), tokens};
    MapLayer layer{LayerPlan::covering(cells, cells, {most.width() - 100, static_cast<int>(cells.rows)})};
    layer.grid = {cells.rows, divideUp(tokens, layer.plan.columnsPerBucket)};
    layer.grid.extremes[Baseline].resize(layer.grid.rows * layer.grid.columns); // a bucket that stays empty is blank
    QStringList names;
    Interval range;
    for (const PairRow* row : listed) {
        for (Index token = 0; const std::optional<double>& relDiff : *row->metrics->perToken) {
            const double value = relDiff.value_or(std::nan("")) + Bins::logFloor;
            layer.grid.extremes[Baseline][names.size() * layer.grid.columns + token++ / layer.plan.columnsPerBucket]
                .include({value, value});
            if (relDiff)
                range.include({value, value});
        }
        names << shown(row->label());
    }

    const QSize size(most.width(), static_cast<int>(std::clamp<Index>(cells.rows * 16 + 120, 260, most.height())));
    const auto layOut = [=, overview = std::make_shared<const MapLayer>(std::move(layer))](Sheet& sheet) {
        Viewport viewport;
        viewport.reset(cells.rows, cells.columns);
        Heatmap map(viewport);
        map.setTickDigits(
            static_cast<int>(std::min<qsizetype>(std::ranges::max(names, {}, &QString::size).size(), 60)));
        map.setNames(Qt::Vertical, names);
        map.setTitle("rel_diff of each token");
        map.setAxisLabels("token", {});
        map.setContent({.overview = overview,
                        .scale = {.ramp = Ramp::Hot,
                                  .range = range.low <= range.high ? drawable(range) : Interval{0.1, 1},
                                  .log = true,
                                  .marksZero = false}});
        const LayerPlan& plan = overview->plan;
        const QString pooling =
            plan.isPooled() ? QString(", the largest of each %1 tokens").arg(plan.columnsPerBucket) : "";
        drawMapWithBar(sheet, map, QRect({}, size), "rel_diff + 1e-10, log10 scale" + pooling);
    };
    return Picture{size, layOut};
}

void writeFigures(const Comparison& comparison, const std::vector<Destination>& files, const Backend& backend,
                  const Control& control) {
    std::vector<Picture> pictures;
    std::vector<std::size_t> places;
    const auto count = static_cast<double>(comparison.rows.size());
    for (std::size_t at = 0; at < comparison.rows.size(); ++at) {
        if (const PairRow& row = comparison.rows[at]; row.metrics || row.status == Status::ShapeMismatch) {
            pictures.push_back(pairFigure(row, backend, control.part(0, static_cast<double>(at + 1) / count)));
            places.push_back(at);
        }
    }
    if (std::optional<Picture> tokens = perTokenPicture(comparison.rows)) {
        pictures.push_back(std::move(*tokens));
        places.push_back(comparison.rows.size());
    }
    if (namesVectorFile(files.front().path()))
        return writePictures(std::move(pictures), files.front());

    std::deque<std::future<void>> saving; // compressing a picture takes as long as drawing the next
    for (std::size_t at = 0; at < pictures.size(); ++at) {
        QImage image = printedImage(pictures[at]);
        if (saving.size() == 2) {
            saving.front().get();
            saving.pop_front();
        }
        saving.push_back(std::async(std::launch::async, savePng, std::move(image), std::cref(files[places[at]])));
    }
    for (std::future<void>& saved : saving)
        saved.get();
}

} // namespace ts::gui
