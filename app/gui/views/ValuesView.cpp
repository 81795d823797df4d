#include "app/gui/views/ValuesView.h"

#include "app/gui/plots/Plot.h"
#include "app/gui/tensorplots/MapBoard.h"
#include "core/compare/Cells.h"

#include <QApplication>
#include <QBoxLayout>
#include <QKeyEvent>

namespace ts::gui {

namespace {

/// Some cells of a slice, with the text of each channel.
struct Numbers {
    CellRect whole;
    CellRect cells;
    CellPosition centre;
    QString title;
    std::array<QString, 2> axisLabels;
    std::array<QStringList, 2> names;
    std::vector<std::pair<QString, Pen>> channels;
    /// Cell by cell, and in each channel by channel.
    QStringList texts;
    QStringList exactTexts;
    /// For each cell, from 0 to 1: how large its difference, or else its value, is among these.
    std::vector<double> weights;
};

QSize cellSizeFor(std::size_t channels) {
    const QFontMetrics small(smallerFont(QApplication::font()));
    return {small.horizontalAdvance("-8.88888e-88") + 6, small.height() * static_cast<int>(channels) + 7};
}

class ValueGrid : public Plot {
public:
    explicit ValueGrid(Board& board) : m_board(board) { setObjectName("valueGrid"); }

    void setNumbers(Numbers numbers) {
        m_numbers = std::move(numbers);
        const auto span = [](Index first, Index count) {
            return Interval{static_cast<double>(first), static_cast<double>(first + count)};
        };
        x() = {span(m_numbers.cells.column, m_numbers.cells.columns), m_numbers.axisLabels[0], Axis::Scale::Cells};
        y() = {span(m_numbers.cells.row, m_numbers.cells.rows), m_numbers.axisLabels[1], Axis::Scale::Cells, true};
        setNames(Qt::Horizontal, m_numbers.names[0]);
        setNames(Qt::Vertical, m_numbers.names[1]);
        setTickDigits(std::max(digitsFor(m_numbers.names[1], font(), 12), 6));
        setLegend(legendOfSides(m_numbers.channels));
        setTitle(m_numbers.title);
        setNote({});
    }

    QString dataText() const override {
        QString text = "row\tcolumn";
        for (const auto& channel : m_numbers.channels)
            text += '\t' + channel.first.toLower();
        const auto count = std::ssize(m_numbers.channels);
        for (Index at = 0; at < std::ssize(m_numbers.weights); ++at)
            text += QString("\n%1\t%2\t").arg(cellOf(at).row).arg(cellOf(at).column) +
                    m_numbers.exactTexts.sliced(at * count, count).join('\t');
        return text + '\n';
    }

protected:
    bool hasGrid() const override { return false; }

    std::vector<Tick> ticksAlong(Qt::Orientation axis) const override {
        std::vector<Tick> ticks;
        const Interval& range = (axis == Qt::Vertical ? yAxis() : xAxis()).range;
        for (auto cell = static_cast<Index>(range.low); static_cast<double>(cell) < range.high; ++cell)
            ticks.push_back({static_cast<double>(cell) + 0.5, names(axis).value(cell, QString::number(cell))});
        return ticks;
    }

    void paintData(QPainter& painter, const Ink& ink) override {
        const int line = painter.fontMetrics().height();
        const auto count = std::ssize(m_numbers.channels);
        for (Index at = 0; at < std::ssize(m_numbers.weights); ++at) {
            const QRectF box = boxOf(cellOf(at));
            painter.fillRect(box, ink.grid);
            painter.fillRect(box.adjusted(0, 0, -1, -1),
                             blend(ink.paper, ink.dark ? QColor(0x4A3B14) : QColor(0xFFE9A8), m_numbers.weights[at]));
            QRectF place(box.left(), box.center().y() - line * static_cast<double>(count) / 2,
                         std::min(box.width() - 5, box.width() / 2 + 3 * line), line);
            for (Index channel = 0; channel < count; ++channel, place.translate(0, line)) {
                painter.setPen(ink.*m_numbers.channels[channel].second);
                painter.drawText(place, Qt::AlignRight | Qt::AlignVCenter, m_numbers.texts[at * count + channel]);
            }
        }
        painter.setPen(QPen(ink.text, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
        painter.setBrush(Qt::NoBrush);
        painter.drawRect(boxOf(m_numbers.centre).adjusted(1, 1, -1, -1));
    }

    void mousePressEvent(QMouseEvent* event) override {
        const QPointF at = toData(event->position());
        if (event->button() == Qt::LeftButton && area().contains(event->pos()))
            move(static_cast<Index>(at.y()) - m_numbers.centre.row,
                 static_cast<Index>(at.x()) - m_numbers.centre.column);
    }

    void wheelEvent(QWheelEvent* event) override {
        const QPoint notches = -event->angleDelta() / 60;
        event->modifiers() & Qt::ShiftModifier ? move(0, notches.y()) : move(notches.y(), notches.x());
    }

    void keyPressEvent(QKeyEvent* event) override {
        const auto by = [event](int less, int more) {
            return event->key() == more ? 1 : event->key() == less ? -1 : 0;
        };
        const CellPosition step{by(Qt::Key_Up, Qt::Key_Down), by(Qt::Key_Left, Qt::Key_Right)};
        step == CellPosition() ? Plot::keyPressEvent(event) : move(step.row, step.column);
    }

private:
    CellPosition cellOf(Index at) const {
        return {m_numbers.cells.row + at / m_numbers.cells.columns,
                m_numbers.cells.column + at % m_numbers.cells.columns};
    }

    QRectF boxOf(CellPosition cell) const {
        const auto corner = [&](Index more) {
            return toPixel(static_cast<double>(cell.column + more), static_cast<double>(cell.row + more)).toPoint();
        };
        return {QPointF(corner(0)), QPointF(corner(1))};
    }

    void move(Index rows, Index columns) {
        if (!note().isEmpty() || m_numbers.weights.empty())
            return;
        m_numbers.centre = {std::clamp<Index>(m_numbers.centre.row + rows, 0, m_numbers.whole.rows - 1),
                            std::clamp<Index>(m_numbers.centre.column + columns, 0, m_numbers.whole.columns - 1)};
        emit m_board.picked({.cell = m_numbers.centre});
    }

    Board& m_board;
    Numbers m_numbers;
};

/// The decimals that give the usual one of these values four or five digits; nothing if it is very large or small.
std::optional<int> decimalsFor(std::vector<Wide> values) {
    std::erase_if(values, [](Wide value) { return value == 0 || !std::isfinite(value); });
    if (std::ranges::all_of(values, [](Wide value) { return value == std::round(value); }))
        return 0;
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle, {}, [](Wide value) { return std::abs(value); });
    const auto exponent = static_cast<int>(std::floor(std::log10(std::abs(*middle))));
    return exponent < -4 || exponent > 5 ? std::nullopt : std::optional(std::clamp(4 - exponent, 1, 7));
}

/// With even decimals, unless they would hide the value or overflow the cell.
QString evenText(Wide wide, std::optional<int> decimals) {
    const auto value = static_cast<double>(wide);
    if (!std::isfinite(value))
        return shortNumber(value);
    const QString fixed = QString::number(value, 'f', decimals.value_or(0));
    return value == 0 || (decimals && fixed.size() <= 11 && fixed.toDouble() != 0) ? fixed
                                                                                   : QString::number(value, 'e', 4);
}

void readNumbers(Numbers& numbers, const ScanRequest& request, bool isTurned) {
    const std::array sides{request.baseline->valuesIn(request.box),
                           request.target ? request.target->valuesIn(request.box) : std::vector<Wide>()};
    const CellRect& cells = numbers.cells;
    std::vector<Wide> differences(sides[1].size());
    std::ranges::transform(sides[1], sides[0], differences.begin(),
                           [&](Wide y, Wide x) { return request.difference(x, y); });
    std::vector<Wide> both = sides[0];
    both.insert(both.end(), sides[1].begin(), sides[1].end());
    std::array decimals{decimalsFor(both), decimalsFor(differences)};
    if (decimals[0] > 0 && decimals[1] && *decimals[1] - *decimals[0] <= 3) // the points line up
        decimals.fill(std::max(*decimals[0], *decimals[1] - 2));
    double largest = 0;
    for (Index cell = 0; cell < cells.rows * cells.columns; ++cell) {
        const Index at = isTurned ? cell % cells.columns * cells.rows + cell / cells.columns : cell;
        std::vector values{sides[0][at]};
        if (request.target)
            values = {sides[0][at], sides[1][at], differences[at]};
        for (std::size_t channel = 0; channel < values.size(); ++channel) {
            numbers.exactTexts << shown(channelText(request, allChannels[channel], values[channel]));
            numbers.texts << evenText(values[channel], decimals[channel / 2]);
        }
        numbers.weights.push_back(std::abs(static_cast<double>(values.back())));
        largest = std::isfinite(numbers.weights.back()) ? std::max(largest, numbers.weights.back()) : largest;
    }
    for (double& weight : numbers.weights)
        weight = !std::isfinite(weight) ? 1 : largest > 0 ? weight / largest : 0;
}

} // namespace

Board* makeValuesBoard() {
    auto* board = new Board;
    auto* layout = new QVBoxLayout(board);
    layout->setContentsMargins({});
    layout->addWidget(new ValueGrid(*board));
    return board;
}

Reading readValues(const Scene& scene) {
    if (const QString lack = scene.lackOfValues(); !lack.isEmpty())
        return noteReading(lack);
    const Slice slice = scene.plainSlice();
    const Subject& subject = scene.subject;
    Numbers numbers{.whole = slice.whole(),
                    .centre = scene.cell(),
                    .names = {subject.labelsAlong(slice, slice.columnAxis), subject.labelsAlong(slice, slice.rowAxis)}};
    for (const Channel channel : std::span(allChannels).first(subject.second ? 3 : 1))
        numbers.channels.push_back(scene.sideOf(channel));
    const QSize cell = cellSizeFor(numbers.channels.size());
    const auto around = [](Index middle, Index fitting, Index all) {
        const Index count = std::clamp<Index>(fitting, 1, all);
        return std::pair(std::clamp<Index>(middle - count / 2, 0, all - count), count);
    };
    std::tie(numbers.cells.row, numbers.cells.rows) =
        around(numbers.centre.row, (scene.size.height() - 64) / cell.height(), numbers.whole.rows);
    std::tie(numbers.cells.column, numbers.cells.columns) =
        around(numbers.centre.column, (scene.size.width() - 120) / cell.width(), numbers.whole.columns);
    numbers.title = QObject::tr("Around %1, shaded by %2")
                        .arg(shown(toText(slice.boxOf({numbers.centre.row, numbers.centre.column, 1, 1}).start)),
                             subject.second ? QObject::tr("|difference|") : QObject::tr("|value|"));
    for (const auto& [at, axis] : {std::pair(0, slice.columnAxis), {1, slice.rowAxis}})
        numbers.axisLabels[at] = axis == Pooling::noAxis ? QString() : axisTitle(axis, numbers.names[at]);
    return [numbers, isTurned = slice.rowAxis > slice.columnAxis,
            request = ScanRequest{subject.first, subject.second, slice.boxOf(numbers.cells), {scene.differenceKind}}](
               const Control&, const auto& deliver) {
        Numbers filled = numbers;
        readNumbers(filled, request, isTurned);
        deliver([filled](Board& board) { static_cast<ValueGrid*>(board.findChild<Plot*>())->setNumbers(filled); });
    };
}

} // namespace ts::gui
