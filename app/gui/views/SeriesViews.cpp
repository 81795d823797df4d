#include "app/gui/views/SeriesViews.h"

#include "app/gui/plots/SeriesPlot.h"
#include "core/investigation/TensorWork.h"

#include <QBoxLayout>

namespace ts::gui {

namespace {

struct SeriesPair {
    struct Half {
        QString title;
        QString label;
        std::vector<Series> series;
        SeriesPlot::Style style;
    };

    /// The second may have no series.
    std::array<Half, 2> halves;
    QString label;
    QStringList names;
    Index count = 0;
    Index runLength = 1;
    std::optional<std::size_t> selected;
    std::function<Pick(std::size_t)> pickOf;
};

class SeriesBoard : public Board {
public:
    SeriesBoard() {
        auto* layout = new QVBoxLayout(this);
        layout->setContentsMargins({});
        layout->setSpacing(0);
        for (SeriesPlot* plot : m_plots) {
            plot->setObjectName(plot == m_plots[0] ? "upperSeries" : "lowerSeries");
            layout->addWidget(plot, 1);
            connect(plot, &RowPlot::panned, m_plots[plot == m_plots[0] ? 1 : 0], &RowPlot::panTo);
            connect(plot, &RowPlot::rowClicked, this, [this](std::size_t index) { emit picked(m_pickOf(index)); });
        }
    }

    void fill(const SeriesPair& pair) {
        m_pickOf = pair.pickOf;
        for (std::size_t at = 0; at < m_plots.size(); ++at) {
            const SeriesPair::Half& half = pair.halves[at];
            SeriesPlot& plot = *m_plots[at];
            const QSignalBlocker quiet(plot);
            std::vector<LegendEntry> legend;
            legend.reserve(half.series.size());
            for (const Series& series : half.series)
                legend.push_back({half.style.asBars ? Mark::Square : Mark::Line, series.name, series.pen});
            plot.setVisible(!half.series.empty());
            plot.setNote({});
            plot.setTitle(half.title);
            plot.setLegend(std::move(legend));
            plot.setAxisLabels(pair.label, half.label);
            plot.setNames(Qt::Horizontal, pair.names);
            plot.setSeries(half.series, half.style, pair.count, pair.runLength);
            plot.setSelected(pair.selected);
        }
    }

private:
    std::array<SeriesPlot*, 2> m_plots{new SeriesPlot, new SeriesPlot};
    std::function<Pick(std::size_t)> m_pickOf;
};

Filling fillingOf(SeriesPair pair) {
    return [pair = std::move(pair)](Board& board) { static_cast<SeriesBoard&>(board).fill(pair); };
}

/// A row to draw, with its place among the rows if it has one.
struct Stop {
    PairRow row;
    std::optional<std::size_t> listed;
    QString name;
};

bool isSameTensor(const PairRow& a, const PairRow& b) {
    return a.name == b.name && a.rank == b.rank && a.isRepeat == b.isRepeat;
}

std::array<const OpenSource*, 2> dumpsOf(const Scene& scene) {
    return {scene.sources.openHolderOf(Role::Baseline), scene.sources.openHolderOf(Role::Target)};
}

/// The rows of every step, where the sources are held at one.
std::vector<PairRow> rowsOfAllSteps(const SourceList& sources, const CompareRequest& request, const Control& control) {
    std::vector<OpenSource> whole;
    for (const Role role : bothRoles)
        if (const OpenSource* source = sources.openHolderOf(role))
            whole.emplace_back(*source).step.reset();
    return whole.size() == 2 ? planComparison(whole[0], whole[1], request, control).rows
                             : unmatchedRows(planInspection(whole[0], request), *whole[0].role);
}

void measureStops(SeriesPair& pair, std::vector<Stop> stops, const Scene& scene, const CompareOptions& options,
                  const Control& control) {
    Series errors{QObject::tr("relative error")};
    std::array sizes{Series{QObject::tr("baseline"), &Ink::baseline}, Series{QObject::tr("target"), &Ink::target}};
    std::array rms = sizes;
    for (Stop& stop : stops) {
        control.report(static_cast<double>(&stop - stops.data()) / static_cast<double>(stops.size()));
        PairRow& row = stop.row;
        if (row.status == Status::Pending)
            measure(row, options, *scene.backend, control.quiet());
        errors.append(!row.metrics                         ? std::nullopt
                      : row.metrics->nonFiniteMismatch > 0 ? std::optional(std::nan(""))
                      : row.metrics->finite                ? std::optional(row.diagnosedError())
                                                           : std::nullopt);
        for (const Channel side : {Baseline, Target}) {
            const TensorPtr& tensor = side == Baseline ? row.baseline : row.target;
            const Stats stats = !tensor || scene.isSaved || row.problem
                                    ? Stats()
                                    : scene.backend
                                          ->scan({.baseline = tensor,
                                                  .box = Box::whole(tensor->shape()),
                                                  .wantsStats = true,
                                                  .omission = row.omission()},
                                                 control.quiet())
                                          .stats[Baseline];
            sizes[side].append(stats.nan > 0      ? std::optional(std::nan(""))
                               : stats.inf() > 0  ? std::optional(infinity)
                               : stats.finite > 0 ? std::optional(stats.largestMagnitude())
                                                  : std::nullopt);
            rms[side].append(rmsOf(stats));
        }
        pair.names << stop.name;
    }
    pair.count = std::ssize(stops);
    const Channel own = scene.subject.firstIsTarget ? Target : Baseline;
    const auto spansDecades = [](const std::vector<Series>& all) {
        Interval range;
        for (const Series& series : all)
            for (const Interval& run : series.runs)
                range.include(std::isfinite(run.high) ? run : Interval());
        return range.low > 0 && range.high > 100 * range.low;
    };
    pair.halves[0].series = {scene.roster.isAlone() ? rms[own] : errors};
    pair.halves[0].style.isPercent = !scene.roster.isAlone();
    if (!scene.isSaved)
        pair.halves[1].series = scene.roster.isAlone() ? std::vector{sizes[own]} : std::vector{sizes[0], sizes[1]};
    for (SeriesPair::Half& half : pair.halves)
        half.label += (half.style.isLog = spansDecades(half.series)) ? QObject::tr(" (log)") : QString();
    std::vector<Pick> picks(stops.size());
    std::ranges::transform(stops, picks.begin(), [](const Stop& stop) {
        return Pick{stop.listed, stop.listed ? std::nullopt : stop.row.step};
    });
    pair.pickOf = [picks](std::size_t at) { return picks[at]; };
}

} // namespace

Board* makeSeriesBoard() {
    return new SeriesBoard;
}

Reading readLines(const Scene& scene) {
    if (const QString lack = scene.lackOfValues(); !lack.isEmpty() || scene.subject.first->count() == 1)
        return noteReading(lack.isEmpty() ? QObject::tr("A single value makes no line. The Values view shows it.")
                                          : lack);
    const Slice slice = scene.plainSlice();
    const Subject& subject = scene.subject;
    const CellPosition cell = scene.cell();
    const bool isColumn = scene.choices.drawsColumn && !slice.isVector();
    const int axis = isColumn ? slice.rowAxis : slice.columnAxis;
    const CellRect cells =
        isColumn ? CellRect{0, cell.column, slice.whole().rows, 1} : CellRect{cell.row, 0, 1, slice.whole().columns};
    SeriesPair pair{.names = subject.labelsAlong(slice, axis),
                    .count = slice.shape[axis],
                    .runLength = divideUp(slice.shape[axis], 1 << 16),
                    .selected = isColumn ? cell.row : cell.column,
                    .pickOf = [cell, isColumn](Index at) {
                        return Pick{.cell = isColumn ? CellPosition{at, cell.column} : CellPosition{cell.row, at}};
                    }};
    pair.label = axisTitle(axis, pair.names) +
                 (pair.runLength > 1 ? QObject::tr(", the extremes of each %1").arg(pair.runLength) : QString());
    Slice line = slice;
    line.rowAxis = Pooling::noAxis;
    line.columnAxis = axis;
    line.indices = slice.boxOf(cells).start;
    const QString token = subject.labelsAlong(slice, isColumn ? slice.columnAxis : slice.rowAxis)
                              .value(isColumn ? cell.column : cell.row);
    pair.halves[0] = {QObject::tr("Values of %1").arg(line.text()) +
                          (token.isEmpty() ? token : QObject::tr(", token %1").arg(token)),
                      QObject::tr("value")};
    pair.halves[1] = {scene.sideOf(Difference).first, QObject::tr("difference")};
    for (const Channel channel : std::span(allChannels).first(subject.second ? 3 : 1))
        pair.halves[channel == Difference ? 1 : 0].series.push_back(
            {scene.sideOf(channel).first.toLower(), scene.sideOf(channel).second});
    ScanRequest request{.baseline = subject.first,
                        .target = subject.second,
                        .box = slice.boxOf(cells),
                        .difference = {scene.differenceKind},
                        .pooling = Pooling{Pooling::noAxis, axis, 1, pair.runLength},
                        .omission = subject.omission};
    return [pair, request, backend = scene.backend](const Control& control, const auto& deliver) {
        const PooledGrid grid = backend->scan(request, control).grid;
        SeriesPair filled = pair;
        for (std::size_t channel = 0; SeriesPair::Half & half : filled.halves)
            for (Series& series : half.series)
                series.runs = grid.extremes[channel++];
        deliver(fillingOf(std::move(filled)));
    };
}

bool goesOverLayers(const Scene& scene) {
    if (scene.choices.overLayers)
        return *scene.choices.overLayers;
    const std::vector<PairRow>& rows = scene.roster.rows();
    return scene.anatomy->grid.layerCount > 1 && rows.front().step == rows.back().step &&
           std::ranges::none_of(dumpsOf(scene), [](const OpenSource* source) {
               return source && source->step && source->dump->steps().size() > 1;
           });
}

Reading readSteps(const Scene& scene) {
    const std::vector<PairRow>& rows = scene.roster.rows();
    const LayerGrid& grid = scene.anatomy->grid;
    const bool overLayers = goesOverLayers(scene);
    if (scene.isMeasuring)
        return noteReading(QObject::tr("Waiting for the figures…"));
    if (overLayers ? grid.layerCount == 0 : !scene.pair().step)
        return noteReading(
            overLayers ? QObject::tr("The names have no numbers of layers")
                       : QObject::tr("This dump has no steps. The capture script records one for each forward pass."));

    std::vector<Stop> stops;
    if (overLayers) {
        for (const std::uint32_t row : grid.acrossLayers(rows, scene.row))
            if (row != LayerGrid::none)
                stops.push_back({rows[row], row, shown(grid.columns[grid.columnOf(row)])});
    } else {
        for (std::size_t row = 0; row < rows.size(); ++row)
            if (isSameTensor(rows[row], scene.pair()))
                stops.push_back({rows[row], row, QString::number(rows[row].step.value_or(0))});
    }
    if (stops.empty())
        return noteReading(QObject::tr("No layer has a tensor at this step"));
    const QString figure = scene.roster.isAlone() ? QObject::tr("RMS") : QObject::tr("Relative error");
    const QString over =
        overLayers ? QObject::tr("of %1 over the layers").arg(shown(grid.lines[grid.lineOf(*stops.front().listed)]))
                   : QObject::tr("over the steps");
    SeriesPair pair{.label = overLayers ? QObject::tr("layer") : QObject::tr("step")};
    pair.halves[0] = {figure + " " + over, scene.roster.isAlone() ? figure : figure.toLower()};
    pair.halves[1] = {QObject::tr("Largest magnitude %1").arg(over), QObject::tr("max |x|")};
    const bool isHeld =
        !overLayers && !scene.isSaved &&
        std::ranges::any_of(dumpsOf(scene), [](const OpenSource* source) { return source && source->step; });
    return [=, chosen = scene.pair(), options = scene.roster.comparison->options](const Control& control,
                                                                                  const auto& deliver) {
        std::vector<Stop> all = stops;
        for (const PairRow& row :
             isHeld ? rowsOfAllSteps(scene.sources, scene.request, control.quiet()) : std::vector<PairRow>())
            if (isSameTensor(row, chosen) && row.step != chosen.step)
                all.push_back({row, {}, QString::number(row.step.value_or(0))});
        std::ranges::stable_sort(all, {}, [](const Stop& stop) { return stop.row.step; });
        SeriesPair filled = pair;
        if (const auto own = std::ranges::find(all, scene.row, &Stop::listed); own != all.end())
            filled.selected = own - all.begin();
        measureStops(filled, std::move(all), scene, options, control);
        deliver(fillingOf(std::move(filled)));
    };
}

} // namespace ts::gui
