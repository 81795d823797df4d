#include "app/gui/views/OverviewView.h"

#include "app/gui/views/MatrixPlot.h"
#include "core/anatomy/AxisSums.h"

#include <QBoxLayout>

namespace ts::gui {

namespace {

constexpr std::uint32_t noRow = LayerGrid::none;

class OverviewBoard : public Board {
public:
    OverviewBoard() {
        auto* layout = new QHBoxLayout(this);
        layout->setContentsMargins({});
        layout->setSpacing(0);
        layout->addWidget(parts, 4);
        layout->addWidget(tokens, 3);
    }

    MatrixPlot* parts = new MatrixPlot(*this, "partMatrix");
    MatrixPlot* tokens = new MatrixPlot(*this, "tokenMatrix");
};

QString capitalised(std::string_view text) {
    return text.starts_with("max") ? shown(text) : shown(text).first(1).toUpper() + shown(text).sliced(1);
}

/// The step of Ramp::Causes.
double stepOf(Cause cause) {
    return static_cast<double>(Cause::None) - static_cast<double>(cause);
}

void colourByCause(Matrix& matrix, const std::set<Cause>& present) {
    matrix.scale = {.ramp = Ramp::Causes, .range = {0, stepOf(Cause::Introduced)}};
    for (const Cause cause : present)
        matrix.legend.push_back({Mark::Square, cause == Cause::None ? QObject::tr("equal") : shown(keyOf(cause)),
                                 &Ink::text, QColor(Colourer(matrix.scale)(stepOf(cause)))});
}

Matrix partMatrix(const Scene& scene) {
    const Roster& roster = scene.roster;
    const LayerGrid& grid = scene.anatomy->grid;
    const Measure measure = roster.isAlone() ? scene.choices.measure : Measure::Error;
    const bool byCause = scene.choices.byCause && !roster.isAlone();
    const auto worst = std::make_shared<const std::vector<std::uint32_t>>(grid.worstRows(roster, measure));
    const auto cellOf = [&](std::size_t row) {
        return CellPosition{static_cast<Index>(grid.lineOf(row)), static_cast<Index>(grid.columnOf(row))};
    };

    Matrix matrix(shown(grid.lines), shown(grid.columns));
    std::set<Cause> causes;
    std::set<Mark> marks;
    std::optional<std::size_t> first;
    double top = 0;
    for (const std::uint32_t row : *worst) {
        if (row == noRow)
            continue;
        const std::optional<Cause>& cause = roster.rows()[row].cause;
        const std::optional<double> figure = roster.figure(row, measure);
        // Errors that rounding explains are never drawn as the gravest.
        top = std::max(top, figure > 0 && cause == Cause::Rounding ? roster.rows()[row].limit() : 0);
        const bool isBroken = roster.hasNonFinite(row) && measure != Measure::NonFinite;
        if (byCause ? cause.has_value() : figure || isBroken)
            matrix.put(cellOf(row), byCause ? stepOf(*causes.insert(*cause).first) : isBroken ? std::nan("") : *figure);
        const std::optional<Mark> mark = isBroken                        ? std::optional(Mark::Nan)
                                         : roster.isBad(row)             ? std::optional(Mark::Diamond)
                                         : !figure && !scene.isMeasuring ? std::optional(Mark::LeftOut)
                                                                         : std::nullopt;
        if (mark)
            matrix.flags.push_back({cellOf(row), *marks.insert(*mark).first});
        if (roster.isAlone() && roster.hasNonFinite(row))
            first = std::min<std::size_t>(first.value_or(row), row);
    }
    if (first = roster.isAlone() || scene.isMeasuring ? first : roster.comparison->origin(); first) {
        matrix.ring = cellOf(*first);
        matrix.legend.push_back({Mark::Ring, roster.isAlone() ? QObject::tr("first") : QObject::tr("origin")});
    }
    for (const Mark mark : marks)
        matrix.legend.push_back({mark, mark == Mark::Nan       ? QObject::tr("NaN or Inf")
                                       : mark == Mark::Diamond ? QObject::tr("fails")
                                                               : QObject::tr("no figure")});
    if (scene.row != first) {
        matrix.outline = {cellOf(scene.row).row, cellOf(scene.row).column, 1, 1};
        matrix.legend.push_back({Mark::Outline, QObject::tr("selected")});
    }
    byCause ? colourByCause(matrix, causes) : matrix.scaleValues(measure == Measure::Error, top);
    matrix.title =
        QObject::tr("%1 by layer and part").arg(byCause ? QObject::tr("Cause") : capitalised(titleOf(measure)));
    matrix.caption = (byCause ? QObject::tr("cause") : QObject::tr("%1, log scale").arg(shown(titleOf(measure)))) +
                     (grid.sharesCells ? QObject::tr("; each cell is the worst of its tensors") : QString());
    const auto rowAt = [worst, width = matrix.columns.size()](CellPosition cell) {
        return (*worst)[cell.row * width + cell.column];
    };
    matrix.textOf = [=](CellPosition cell) {
        const std::uint32_t row = rowAt(cell);
        return row == noRow ? QString()
                            : shown(roster.rows()[row].label() + "    " + std::string(titleOf(measure)) + " " +
                                    roster.figureText(row, measure) + "    " + exactText(roster.word(row)));
    };
    matrix.pickOf = [rowAt](CellPosition cell) { return rowAt(cell) == noRow ? Pick() : Pick{.row = rowAt(cell)}; };
    return matrix;
}

/// The tensor of one layer that the matrix of tokens reads.
struct TokenSource {
    Index layer;
    std::size_t row;
    ScanRequest request;
    int axis;
};

std::vector<TokenSource> tokenSources(const Scene& scene) {
    std::vector<TokenSource> sources;
    for (Index layer = -1; const std::uint32_t at : scene.anatomy->grid.acrossLayers(scene.roster.rows(), scene.row)) {
        ++layer;
        if (at == noRow || !(scene.roster.isAlone() || scene.roster.rows()[at].metrics))
            continue;
        const PairRow& row = scene.roster.rows()[at];
        const Shape shape = shapeOfRow(row);
        const std::optional<int> axis = scene.anatomy->tokens.axisOf(row, shape);
        if (!axis || countOf(shape) == 0 ||
            (!sources.empty() && shape[*axis] != sources.front().request.box.extent[sources.front().axis]))
            continue;
        sources.push_back({layer,
                           at,
                           {.baseline = reshaped(row.baseline ? row.baseline : row.target, shape),
                            .target = row.baseline ? row.target : nullptr,
                            .box = Box::whole(shape),
                            .omission = row.omission()},
                           *axis});
    }
    return sources;
}

/// All but its values.
Matrix tokenMatrix(const Scene& scene, const std::vector<TokenSource>& sources, Index run) {
    const LayerGrid& grid = scene.anatomy->grid;
    const TokenSource& first = sources.front();
    const Shape& shape = first.request.box.extent;
    const bool isBatch = first.axis > 0 && shape[0] > 1;
    const QStringList labels = shown(scene.anatomy->tokens.labelsAlong(
        scene.roster.rows()[first.row], shape, first.axis, Coordinate(shape.size(), isBatch ? -1 : 0)));
    QStringList lines;
    for (Index token = 0; token < shape[first.axis]; token += run)
        lines << labels.value(token, QString::number(token));
    Matrix matrix(
        lines,
        shown(grid.columns).sliced(static_cast<qsizetype>(grid.firstLayer), static_cast<qsizetype>(grid.layerCount)));
    const QString figure = shown(titleOf(scene.roster.isAlone() ? Measure::Rms : Measure::Error));
    matrix.title = QObject::tr("By token: %1").arg(shown(grid.lines[grid.lineOf(first.row)]));
    matrix.lineLabel = isBatch            ? QObject::tr("position, over the batch")
                       : labels.isEmpty() ? QObject::tr("position (dim %1)").arg(first.axis)
                                          : QObject::tr("token");
    matrix.caption =
        QObject::tr("%1, log scale").arg(figure) + (run > 1 ? QObject::tr("; %1 tokens a cell").arg(run) : QString());
    std::map<Index, std::size_t> rows;
    for (const TokenSource& source : sources) {
        rows[source.layer] = source.row;
        if (source.row == scene.row) {
            const std::optional<Index>& token = scene.choices.token;
            matrix.outline = token ? CellRect{*token % shape[first.axis] / run, source.layer, 1, 1}
                                   : CellRect{0, source.layer, lines.size(), 1};
            matrix.legend = {{Mark::Outline, QObject::tr("selected")}};
        }
    }
    matrix.textOf = [rows, figure, lines, roster = scene.roster, layer = matrix.layer](CellPosition cell) {
        const Interval& value = layer->grid.extremes[Baseline][cell.row * layer->grid.columns + cell.column];
        return value == Interval()
                   ? QString()
                   : QObject::tr("%1    token %2    %3 %4")
                         .arg(shown(roster.rows()[rows.at(cell.column)].label()), lines[cell.row], figure,
                              roster.isAlone() ? shortNumber(value.high) : shown(percentText(value.high)));
    };
    matrix.pickOf = [rows, run](CellPosition cell) {
        return rows.contains(cell.column) ? Pick{.row = rows.at(cell.column), .token = cell.row * run} : Pick();
    };
    return matrix;
}

std::vector<std::optional<float>> figuresByToken(const TokenSource& source, Index run, const Control& control) {
    const auto sums = sumsAlong(source.request, {{source.axis, run}}, control);
    std::vector<std::optional<float>> figures(sums.front().size());
    std::ranges::transform(sums.front(), figures.begin(), [&](const Squares& own) {
        return own.figure(source.request.target ? Difference : Baseline);
    });
    return figures;
}

} // namespace

Board* makeOverviewBoard() {
    return new OverviewBoard;
}

Reading readOverview(const Scene& scene) {
    const std::vector<TokenSource> sources = scene.isSaved ? std::vector<TokenSource>() : tokenSources(scene);
    const Index run =
        sources.empty()
            ? 1
            : divideUp(sources.front().request.box.extent[sources.front().axis],
                       std::clamp<Index>(1'000'000 / static_cast<Index>(scene.anatomy->grid.layerCount), 1, 4096));
    const std::optional<Matrix> byToken =
        sources.empty() ? std::nullopt : std::optional(tokenMatrix(scene, sources, run));
    return [parts = partMatrix(scene), byToken, sources, run, waits = scene.isMeasuring,
            memos = scene.memos](const Control& control, const auto& deliver) {
        deliver([parts, hasTokens = byToken.has_value()](Board& board) {
            auto& own = static_cast<OverviewBoard&>(board);
            own.parts->setMatrix(parts);
            own.tokens->setVisible(hasTokens);
            own.tokens->map().setStale(true);
            if (!own.tokens->map().content().overview)
                own.tokens->map().setNote(QObject::tr("Reading the tokens…"));
        });
        if (!byToken || waits)
            return;
        Matrix matrix = *byToken;
        for (const TokenSource& source : sources) {
            control.report(static_cast<double>(&source - sources.data()) / static_cast<double>(sources.size()));
            const auto figures = memos->byToken.get(source.row, [&] { return figuresByToken(source, run, control); });
            for (Index token = 0; token < std::ssize(*figures); ++token)
                if ((*figures)[token])
                    matrix.put({token, source.layer}, *(*figures)[token]);
        }
        matrix.scaleValues(sources.front().request.target != nullptr);
        deliver([matrix](Board& board) { static_cast<OverviewBoard&>(board).tokens->setMatrix(matrix); });
    };
}

} // namespace ts::gui
