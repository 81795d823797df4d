#include "app/gui/views/HeadsView.h"

#include "app/gui/tensorplots/MapBoard.h"

#include <QBoxLayout>
#include <QKeyEvent>

namespace ts::gui {

namespace {

constexpr std::size_t mostTiles = 256;

struct Tile {
    QString name;
    QString figure;
    /// Its error is beyond what rounding explains.
    bool isBad = false;
    Box place;
    MapContent content;
};

/// The number of columns with which tiles are nearest to square.
int columnsFor(std::size_t count, QSize room) {
    const auto sideWith = [&](int columns) {
        return std::min<Index>(room.width() / columns, room.height() / divideUp(static_cast<Index>(count), columns));
    };
    int best = 1;
    for (int columns = 2; std::cmp_less_equal(columns, count); ++columns)
        best = sideWith(columns) > sideWith(best) ? columns : best;
    return best;
}

class TilePlot : public Plot {
public:
    explicit TilePlot(Board& board) : m_board(board) {
        setObjectName("headTiles");
        x().range = y().range = {}; // no ticks
        setTickDigits(0);
    }

    void setTiles(std::vector<Tile> tiles) {
        m_tiles = std::move(tiles);
        m_rasters.assign(m_tiles.size(), {});
        m_current = m_current < m_tiles.size() ? m_current : std::nullopt;
        setNote({});
    }

    QString dataText() const override {
        QString text;
        for (const Tile& tile : m_tiles)
            text += tile.name + '\t' + tile.figure + (tile.isBad ? "\tbeyond rounding\n" : "\n");
        return text;
    }

protected:
    bool hasBorder() const override { return false; }

    void paintData(QPainter& painter, const Ink& ink) override {
        const int line = painter.fontMetrics().height();
        for (std::size_t at = 0; at < m_tiles.size(); ++at) {
            const Tile& tile = m_tiles[at];
            const QRect slot = slotOf(at);
            const bool hasCaption = slot.height() > 2 * line + 8;
            const QRect box = slot.adjusted(3, hasCaption ? line + 3 : 3, -5, -4);
            if (const QSize pixels = (QSizeF(box.size()) * rasterScale(painter)).toSize().expandedTo({1, 1});
                m_rasters[at].size() != pixels) {
                Viewport viewport;
                viewport.reset(tile.content.overview->plan.cells.rows, tile.content.overview->plan.cells.columns);
                m_rasters[at] = rasterise(tile.content, viewport, pixels, ink.paper.rgb());
            }
            painter.drawImage(box, m_rasters[at]);
            const double thickness = (tile.isBad && hasCaption) || at == m_current ? 3 : 1;
            painter.setPen(QPen(at == m_current ? palette().color(QPalette::Highlight)
                                : tile.isBad    ? ink.bad
                                                : blend(ink.text, ink.paper, 0.65),
                                thickness, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
            painter.drawRect(QRectF(box).adjusted(-thickness / 2, -thickness / 2, thickness / 2, thickness / 2));
            if (!hasCaption)
                continue;
            QFont weighted = smallFont();
            weighted.setBold(tile.isBad);
            painter.setFont(weighted);
            painter.setPen(tile.isBad ? ink.bad : ink.text);
            const QRect caption(box.left(), slot.top(), box.width(), line);
            const auto fits = [&](const QString& text) {
                return painter.fontMetrics().horizontalAdvance(text) <= box.width();
            };
            const QString name = fits(tile.name + "  " + tile.figure)
                                     ? tile.name
                                     : (tile.name.count(' ') > 1 ? tile.name.first(1).toUpper() : QString()) +
                                           tile.name.section(' ', -1);
            painter.drawText(caption, Qt::AlignLeft, fits(name) ? name : QString());
            painter.drawText(caption, Qt::AlignRight, fits(name + " " + tile.figure) ? tile.figure : QString());
        }
    }

    void mousePressEvent(QMouseEvent* event) override {
        for (std::size_t at = 0; at < m_tiles.size() && event->button() == Qt::LeftButton; ++at)
            if (slotOf(at).contains(event->pos()))
                return choose(at, event->type() == QEvent::MouseButtonDblClick);
    }

    void keyPressEvent(QKeyEvent* event) override {
        const int columns = columnsFor(m_tiles.size(), area().size());
        const std::map<int, int> steps{{Qt::Key_Left, -1},      {Qt::Key_Right, 1},  {Qt::Key_Up, -columns},
                                       {Qt::Key_Down, columns}, {Qt::Key_Return, 0}, {Qt::Key_Enter, 0}};
        if (!steps.contains(event->key()) || m_tiles.empty())
            return Plot::keyPressEvent(event);
        const int step = steps.at(event->key());
        choose(m_current ? std::clamp<Index>(static_cast<Index>(*m_current) + step, 0, std::ssize(m_tiles) - 1) : 0,
               step == 0);
    }

private:
    QRect slotOf(std::size_t tile) const {
        const QRect box = area();
        const int columns = columnsFor(m_tiles.size(), box.size());
        const QSize size(box.width() / columns,
                         box.height() / static_cast<int>(divideUp(std::ssize(m_tiles), columns)));
        return {box.topLeft() + QPoint(static_cast<int>(tile) % columns * size.width(),
                                       static_cast<int>(tile) / columns * size.height()),
                size};
    }

    void choose(std::size_t tile, bool opensMaps) {
        if (!note().isEmpty())
            return;
        m_current = tile;
        update();
        emit m_board.said(m_tiles[tile].name + "    " + m_tiles[tile].figure);
        emit m_board.picked({.place = m_tiles[tile].place, .opensMaps = opensMaps});
    }

    Board& m_board;
    std::vector<Tile> m_tiles;
    std::vector<QImage> m_rasters;
    std::optional<std::size_t> m_current;
};

class HeadsBoard : public Board {
public:
    HeadsBoard() {
        auto* layout = new QVBoxLayout(this);
        layout->setContentsMargins({});
        layout->setSpacing(0);
        layout->addWidget(tiles, 1);
        layout->addWidget(bar);
    }

    TilePlot* tiles = new TilePlot(*this);
    ColourBar* bar = new ColourBar;
};

/// All that the reading needs of the scene.
struct Tiler {
    explicit Tiler(const Scene& given)
        : scene(given), heads(headsIn(given)), slice(given.slice),
          channel(given.subject.second ? given.choices.headChannel : Baseline),
          figure(given.subject.second ? Difference : Baseline) {
        const std::optional<Heads> known = scene.anatomy->headsOf(scene.pair());
        areHeads =
            known && known->axis == heads.axis && known->size == heads.size && shapeOfRow(scene.pair()) == slice.shape;
        heads = areHeads ? *known : heads;
        limit = scene.pair().cause && scene.subject.second ? scene.pair().limit() : infinity;
        if (!slice.isDrawn(heads.axis))
            slice.indices[heads.axis] = Slice::all;
    }

    ScanRequest requestFor(Box box) const {
        return {.baseline = scene.subject.first,
                .target = scene.subject.second,
                .box = std::move(box),
                .difference = {scene.differenceKind},
                .omission = scene.subject.omission};
    }

    Tile tileOf(Index index, std::optional<double> size, QSize pixels, MapContent content,
                const Control& control) const {
        Box box = slice.boxOf(slice.whole());
        const Index first = box.start[heads.axis] = index * heads.size;
        const Index length = box.extent[heads.axis] = std::min(heads.size, slice.shape[heads.axis] - first);
        const CellPosition extent = slice.cellOf(box.extent);
        const CellRect cells{0, 0, std::max<Index>(extent.row, 1), extent.column};
        const LayerPlan plan = LayerPlan::covering(cells, cells, pixels);
        ScanRequest request = requestFor(box);
        request.pooling = slice.poolingOf(plan);
        content.overview = std::make_shared<const MapLayer>(MapLayer{plan, scene.backend->scan(request, control).grid});
        return {areHeads          ? shown(heads.nounOf(index)) + " " + QString::number(heads.numberOf(index))
                : heads.size == 1 ? QObject::tr("index %1").arg(index)
                                  : QString("%1:%2").arg(first).arg(first + length),
                !size                  ? "–"
                : figure == Difference ? shown(percentText(*size))
                                       : shortNumber(*size, 3),
                size && !(*size <= limit), box, content};
    }

    void operator()(const Control& control, const std::function<void(Filling)>& deliver) const {
        const std::vector<Squares> sums =
            sumsAlong(requestFor(slice.boxOf(slice.whole())), {{heads.axis, heads.size}}, control).front();
        std::vector<std::size_t> order = allRows(sums.size());
        if (scene.choices.sortsHeads)
            sortRows(order,
                     {.look = Look::Value, .cell = [&](std::size_t at) { return Cell(sums[at].figure(figure)); }},
                     true);
        order.resize(std::min(order.size(), mostTiles));

        const SliceSummary summary =
            summariseSlice(scene.subject, slice, scene.differenceKind, {1, 1}, *scene.backend, control.part(0, 0.5));
        const ColourScale scale = scene.colours.scaleFor(
            summary,
            {channel == Difference,
             channel == Difference ? std::optional(scene.differenceKind == DifferenceKind::Signed) : std::nullopt,
             scene.isDark});
        const int columns = columnsFor(order.size(), scene.size);
        const QSize pixels(scene.size.width() / columns,
                           scene.size.height() / static_cast<int>(divideUp(std::ssize(order), columns)));
        std::vector<Tile> tiles;
        tiles.reserve(order.size());
        for (const std::size_t at : order)
            tiles.push_back(tileOf(static_cast<Index>(at), sums[at].figure(figure), pixels,
                                   {.channel = channel,
                                    .scale = scale,
                                    .centre = summary.centreOf(channel),
                                    .hasGaps = scene.subject.omission.isActive()},
                                   control.quiet()));
        deliver([*this, tiles, scale, total = sums.size()](Board& board) {
            fill(static_cast<HeadsBoard&>(board), tiles, scale, total);
        });
    }

    void fill(HeadsBoard& board, const std::vector<Tile>& tiles, const ColourScale& scale, std::size_t total) const {
        const auto [name, pen] = scene.sideOf(channel);
        QString title = QObject::tr("%1 of each %2")
                            .arg(figure == Difference ? QObject::tr("Relative error") : QObject::tr("RMS"),
                                 areHeads && heads.perThird != 0 ? QObject::tr("head")
                                 : heads.size == 1               ? QObject::tr("index of dim %1").arg(heads.axis)
                                                   : QObject::tr("%1 of dim %2").arg(heads.size).arg(heads.axis));
        if (tiles.size() < total)
            title += QObject::tr(": the %1 %2 of %3")
                         .arg(scene.choices.sortsHeads ? "largest" : "first")
                         .arg(tiles.size())
                         .arg(groupedNumber(static_cast<Index>(total)));
        const auto titleOfAxis = [this](int axis) {
            return axis == Pooling::noAxis
                       ? QString()
                       : QObject::tr("in each map: %1").arg(axisTitle(axis, scene.subject.labelsAlong(slice, axis)));
        };
        board.tiles->setTitle(title);
        board.tiles->setAxisLabels(titleOfAxis(slice.columnAxis), titleOfAxis(slice.rowAxis));
        std::vector<LegendEntry> legend;
        if (std::ranges::any_of(tiles, &Tile::isBad) && figure == Difference)
            legend.push_back(
                {Mark::Square, QObject::tr("beyond rounding (%1)").arg(shown(percentText(limit))), &Ink::bad});
        if (scale.marksClipped)
            legend.push_back({Mark::Square, QObject::tr("clipped"), &Ink::text, QColor(scale.clipColour())});
        board.tiles->setLegend(std::move(legend));
        board.tiles->setTiles(tiles);
        board.bar->show();
        board.bar->setScale(
            scale,
            name + " " + slice.text() + (scale.log || scale.knee > 0 ? QObject::tr(", log scale") : QString()) +
                (scale.marksClipped ? QObject::tr(", clipped") : QString()) +
                (tiles.front().content.overview->plan.isPooled() ? QObject::tr("; a pixel shows its most extreme cell")
                                                                 : QString()),
            board.tiles->area().left());
    }

    Scene scene;
    Heads heads;
    Slice slice;
    Channel channel;
    Channel figure;
    bool areHeads = false;
    double limit = infinity;
};

} // namespace

Heads headsIn(const Scene& scene) {
    const Shape& shape = scene.slice.shape;
    for (const std::optional<Heads>& heads : {scene.choices.heads, scene.anatomy->headsOf(scene.pair())})
        if (heads && heads->axis < std::ssize(shape) && shape[heads->axis] > heads->size)
            return *heads;
    for (const Hint& hint : scene.pair().hints)
        if (const Index axis = hint.index("axis").value_or(-1), block = hint.index("block").value_or(0);
            axis >= 0 && axis < std::ssize(shape) && block > 1)
            return {static_cast<int>(axis), block};
    if (const std::vector<int> others = scene.slice.otherAxes(); !others.empty())
        return {others.back(), 1};
    const Index columns = scene.slice.whole().columns;
    return {
        scene.slice.columnAxis,
        std::max(columns >= 128 ? scene.anatomy->headSize.value_or(64) : divideUp(columns, 4), divideUp(columns, 64))};
}

Board* makeHeadsBoard() {
    return new HeadsBoard;
}

Reading readHeads(const Scene& scene) {
    if (const QString lack = scene.lackOfValues(); !lack.isEmpty() || scene.subject.first->count() == 1)
        return noteReading(lack.isEmpty() ? QObject::tr("A single value cannot be cut into heads") : lack);
    return Tiler(scene);
}

} // namespace ts::gui
