#include "app/gui/views/LogitsView.h"

#include "app/gui/plots/SeriesPlot.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QScrollBar>

namespace ts::gui {

namespace {

/// The choices at each position, and how to name them.
struct Ballot {
    std::shared_ptr<const std::vector<Choices>> choices;
    /// Of each of them.
    QStringList names;
    std::function<QString(Index id)> textOf;
    /// One side, or both.
    std::vector<std::pair<QString, Pen>> sides;
    QString title;
    /// Indices into the choices, as they are listed.
    std::vector<std::size_t> order;
    std::size_t selected = 0;
};

class ChoiceTable : public Plot {
public:
    explicit ChoiceTable(Board& board) : m_board(board) {
        setObjectName("choiceTable");
        x().range = y().range = {}; // no ticks
        m_scroll->setAccessibleName(tr("Tokens"));
        connect(m_scroll, &QScrollBar::valueChanged, this, qOverload<>(&QWidget::update));
    }

    void setBallot(Ballot ballot) {
        m_ballot = std::move(ballot);
        setLegend(legendOfSides(m_ballot.sides));
        setTitle(tr("The five likeliest choices"));
        setNote({});
        placeScrollBar();
        if (const int line = selectedLine();
            line < m_scroll->value() || line >= m_scroll->value() + m_scroll->pageStep())
            m_scroll->setValue(line - m_scroll->pageStep() / 2);
    }

    QRect area() const override {
        return rect().marginsRemoved({8, lineHeight() + 8, m_scroll->sizeHint().width() + 6, 6});
    }

    QString dataText() const override {
        QString text = "token\tside\tkl\tlikeliest\n";
        for (const std::size_t at : m_ballot.order) {
            const Choices& choices = (*m_ballot.choices)[at];
            for (std::size_t side = 0; side < m_ballot.sides.size(); ++side) {
                text +=
                    m_ballot.names[at] + '\t' + m_ballot.sides[side].first.toLower() + '\t' + exactNumber(choices.kl);
                for (const Choices::Token& token : choices.likeliest[side])
                    text += '\t' + m_ballot.textOf(token.id) + '\t' + exactNumber(token.probability);
                text += '\n';
            }
        }
        return text;
    }

protected:
    void paintData(QPainter& painter, const Ink& ink) override {
        const QRect box = area();
        const int line = painter.fontMetrics().height();
        const bool isPair = m_ballot.sides.size() == 2;
        const int nameWidth = line * 15 / 2;
        const int left = box.left() + nameWidth + (isPair ? line * 15 / 2 : 0);
        const int wide = (box.right() - left) / 5;
        const auto write = [&](const QRect& place, const QString& text, const QColor& colour, Qt::Alignment alignment,
                               bool isBold = false) {
            QFont weighted = smallFont();
            weighted.setBold(isBold);
            painter.setFont(weighted);
            painter.setPen(colour);
            painter.drawText(place, static_cast<int>(alignment | Qt::AlignVCenter),
                             painter.fontMetrics().elidedText(text, Qt::ElideRight, place.width()));
        };
        const auto klBox = [&](int top, int height) {
            return QRect(box.left() + nameWidth, top, left - box.left() - nameWidth - 12, height);
        };
        painter.fillRect(QRect(box.topLeft(), QSize(box.width(), headerHeight())), blend(ink.text, ink.paper, 0.92));
        write({box.left() + 5, box.top(), nameWidth, headerHeight()}, tr("at token"), ink.text, Qt::AlignLeft);
        if (isPair)
            write(klBox(box.top(), headerHeight()), tr("KL [nats]"), ink.text, Qt::AlignRight);
        for (int rank = 0; rank < 5; ++rank)
            write({left + rank * wide + 4, box.top(), wide, headerHeight()},
                  QStringList{"1st", "2nd", "3rd", "4th", "5th"}[rank], ink.text, Qt::AlignLeft);

        int top = box.top() + headerHeight();
        for (int at = m_scroll->value(); at < std::ssize(m_ballot.order) && top + rowHeight() <= box.bottom() + 1;
             ++at, top += rowHeight()) {
            const Choices& choices = (*m_ballot.choices)[m_ballot.order[at]];
            const bool isFlip = choices.isFlip();
            painter.fillRect(QRect(box.left(), top, box.width(), rowHeight()),
                             m_ballot.order[at] == m_ballot.selected
                                 ? blend(palette().color(QPalette::Highlight), ink.paper, 0.87)
                             : at % 2 == 1 ? palette().color(QPalette::AlternateBase)
                                           : ink.paper);
            write({box.left() + 5, top, nameWidth - 6, rowHeight()}, m_ballot.names[m_ballot.order[at]], ink.text,
                  Qt::AlignLeft, isFlip);
            if (isPair)
                write(klBox(top + 2, isFlip ? line : rowHeight() - 4),
                      choices.kl < 1e-5 && choices.kl > 0 ? "< 0.00001"
                      : std::isfinite(choices.kl)         ? QString::number(choices.kl, 'f', 5)
                                                          : shortNumber(choices.kl),
                      ink.text, Qt::AlignRight);
            if (isFlip)
                write(klBox(top + 2 + line, line), tr("✗ differs"), ink.bad, Qt::AlignRight);
            for (std::size_t side = 0; side < m_ballot.sides.size(); ++side) {
                const std::vector<Choices::Token>& others = choices.likeliest[1 - side];
                const QColor colour = ink.*m_ballot.sides[side].second;
                if (choices.likeliest[side].empty())
                    write({left + 4, top + 2 + static_cast<int>(side) * line, 5 * wide, line},
                          tr("no distribution: a logit is NaN or infinite"), colour, Qt::AlignLeft);
                for (int rank = 0; const Choices::Token& token : choices.likeliest[side]) {
                    const QRect place(left + rank * wide + 4, top + 2 + static_cast<int>(side) * line, wide - 6, line);
                    const QString share =
                        QString::number(100 * token.probability, 'f', token.probability < 0.9995 ? 1 : 0) + "%";
                    const int shareWidth = QFontMetrics(smallFont()).horizontalAdvance("88.8%");
                    write(QRect(place.topLeft(), QSize(shareWidth, line)), share, ink.faint, Qt::AlignRight);
                    write(place.adjusted(shareWidth + 5, 0, 0, 0), m_ballot.textOf(token.id), colour, Qt::AlignLeft,
                          rank >= std::ssize(others) || others[rank].id != token.id);
                    ++rank;
                }
            }
        }
    }

    void resizeEvent(QResizeEvent*) override { placeScrollBar(); }
    void wheelEvent(QWheelEvent* event) override {
        m_scroll->setValue(m_scroll->value() - event->angleDelta().y() / 60);
    }

    void mousePressEvent(QMouseEvent* event) override {
        if (const int down = event->pos().y() - area().top() - headerHeight();
            down >= 0 && event->button() == Qt::LeftButton)
            choose(m_scroll->value() + down / rowHeight());
    }

    void keyPressEvent(QKeyEvent* event) override {
        event->key() == Qt::Key_Up || event->key() == Qt::Key_Down
            ? choose(selectedLine() + (event->key() == Qt::Key_Up ? -1 : 1))
            : Plot::keyPressEvent(event);
    }

private:
    int headerHeight() const { return QFontMetrics(smallFont()).height() + 4; }
    int rowHeight() const {
        return QFontMetrics(smallFont()).height() * std::max(static_cast<int>(m_ballot.sides.size()), 1) + 5;
    }
    int selectedLine() const {
        return static_cast<int>(std::ranges::find(m_ballot.order, m_ballot.selected) - m_ballot.order.begin());
    }

    void placeScrollBar() {
        const QRect box = area();
        m_scroll->setGeometry(box.right() + 3, box.top() - 1, m_scroll->sizeHint().width(), box.height() + 2);
        m_scroll->setPageStep(std::max((box.height() - headerHeight()) / rowHeight(), 1));
        m_scroll->setRange(0, std::max(static_cast<int>(m_ballot.order.size()) - m_scroll->pageStep(), 0));
    }

    void choose(int line) {
        if (note().isEmpty() && line >= 0 && line < std::ssize(m_ballot.order))
            emit m_board.picked({.token = (*m_ballot.choices)[m_ballot.order[line]].position});
    }

    Board& m_board;
    Ballot m_ballot;
    QScrollBar* m_scroll = new QScrollBar(Qt::Vertical, this);
};

class LogitsBoard : public Board {
public:
    LogitsBoard() {
        m_divergences->setObjectName("klPlot");
        auto* layout = new QVBoxLayout(this);
        layout->setContentsMargins({});
        layout->setSpacing(0);
        layout->addWidget(m_divergences, 2);
        layout->addWidget(m_table, 5);
        connect(m_divergences, &RowPlot::rowClicked, this,
                [this](std::size_t at) { emit picked({.token = (*m_choices)[at].position}); });
    }

    void fill(const Ballot& ballot) {
        m_choices = ballot.choices;
        const bool isPair = ballot.sides.size() == 2;
        std::vector series{Series{isPair ? tr("same choice") : tr("likeliest token"), &Ink::faint},
                           Series{tr("other choice"), &Ink::bad}};
        for (const Choices& choices : *m_choices) {
            series[0].append(isPair                         ? choices.kl
                             : choices.likeliest[0].empty() ? std::nan("")
                                                            : choices.likeliest[0][0].probability);
            series[1].append(choices.isFlip() ? std::optional(choices.kl) : std::nullopt);
        }
        series.resize(std::ranges::any_of(*m_choices, &Choices::isFlip) ? 2 : 1);
        std::vector<LegendEntry> legend(series.size());
        std::ranges::transform(series, legend.begin(),
                               [](const Series& each) { return LegendEntry{Mark::Square, each.name, each.pen}; });
        m_divergences->setNote({});
        m_divergences->setTitle(ballot.title);
        m_divergences->setLegend(std::move(legend));
        m_divergences->setAxisLabels(tr("token"), isPair ? tr("KL [nats]") : tr("probability"));
        m_divergences->setNames(Qt::Horizontal, ballot.names);
        m_divergences->setSeries(std::move(series), {.asBars = true, .isPercent = !isPair}, std::ssize(*m_choices));
        m_divergences->setSelected(ballot.selected);
        m_table->show();
        m_table->setBallot(ballot);
    }

private:
    SeriesPlot* m_divergences = new SeriesPlot;
    ChoiceTable* m_table = new ChoiceTable(*this);
    std::shared_ptr<const std::vector<Choices>> m_choices;
};

/// With the sequence's number first, if there are several.
QStringList positionNames(const std::vector<Choices>& all, const PairRow& row, const Tokens& tokens) {
    const Shape shape = shapeOfRow(row);
    const Shape positions(shape.begin(), shape.end() - 1);
    const int axis = static_cast<int>(positions.size()) - 1;
    QStringList names;
    QStringList labels;
    for (Coordinate sequence{-1}; const Choices& choices : all) {
        const Coordinate at = coordinateOf(choices.position, positions);
        const Coordinate before(at.begin(), at.end() - (at.empty() ? 0 : 1));
        if (std::exchange(sequence, before) != before)
            labels = shown(shape.size() == 3 && shape[1] == 1 ? tokens.lastLabelOf(row, shape[0], at[0])
                                                              : tokens.labelsAlong(row, shape, axis, at));
        const Index last = at.empty() ? 0 : at.back();
        names << (at.size() > 1 && countOf(positions) > positions.back() ? shown(toText(before)) + " " : QString()) +
                     labels.value(last, QString::number(last));
    }
    return names;
}

} // namespace

std::optional<std::size_t> logitsRowOf(const Roster& roster, std::size_t selected) {
    const std::vector<PairRow>& rows = roster.rows();
    const auto suitability = [&](const PairRow& row) {
        const bool holdsLogits = roster.isAlone() ? namesLogits(row.name) : row.isLogits && row.isComparable();
        const Shape shape = holdsLogits ? shapeOfRow(row) : Shape();
        return shape.empty() || countOf(shape) == 0 ? 0
               : &row == &rows[selected]            ? 3
               : row.step == rows[selected].step    ? 2
                                                    : 1;
    };
    const auto best = std::ranges::max_element(rows, {}, suitability);
    return suitability(*best) > 0 ? std::optional<std::size_t>(best - rows.begin()) : std::nullopt;
}

Board* makeLogitsBoard() {
    return new LogitsBoard;
}

Reading readLogits(const Scene& scene) {
    const std::optional<std::size_t> found = logitsRowOf(scene.roster, scene.row);
    if (!found)
        return noteReading(QObject::tr("No tensor holds logits. They are known by the names logits, lm_head and "
                                       "result_output; name others under Options > Further logits."));
    if (scene.isSaved || scene.isMeasuring)
        return noteReading(scene.isSaved ? scene.lackOfValues() : QObject::tr("Waiting for the figures…"));
    const PairRow& row = scene.roster.rows()[*found];
    Ballot ballot{.sides = {{QObject::tr("Baseline"), &Ink::baseline}, {QObject::tr("Target"), &Ink::target}}};
    if (scene.roster.isAlone())
        ballot.sides = {ballot.sides[row.baseline ? 0 : 1]};
    ballot.textOf = [anatomy = scene.anatomy, words = shapeOfRow(row).back()](Index id) {
        return shown(anatomy->tokens.choiceText(id, words));
    };
    return [=, at = *found, wanted = scene.choices, memos = scene.memos,
            anatomy = scene.anatomy](const Control& control, const auto& deliver) {
        Ballot filled = ballot;
        filled.choices = memos->choices.get(at, [&] {
            return choicesOf(row.baseline ? *row.baseline : *row.target, row.target ? *row.target : *row.baseline,
                             row.omission(), control);
        });
        const std::vector<Choices>& all = *filled.choices;
        if (all.empty())
            return noteReading(QObject::tr("Every position is padding"))(control, deliver);
        filled.names = positionNames(all, row, anatomy->tokens);
        const Index agreeing = std::ssize(all) - std::ranges::count_if(all, &Choices::isFlip);
        filled.title =
            shown(row.label()) +
            (ballot.sides.size() == 2
                 ? QObject::tr(": %1 of %2 choices agree").arg(groupedNumber(agreeing), groupedNumber(std::ssize(all)))
                 : QString());
        std::vector<std::size_t> worstFirst = filled.order = allRows(all.size());
        std::ranges::stable_sort(worstFirst, std::greater(), [&](std::size_t each) {
            return std::pair(all[each].isFlip(), std::isnan(all[each].kl) ? infinity : all[each].kl);
        });
        const auto chosen = std::ranges::find(all, wanted.token, &Choices::position);
        filled.selected = chosen == all.end() ? worstFirst.front() : chosen - all.begin();
        if (wanted.sortsTokens)
            filled.order = worstFirst;
        deliver([filled](Board& board) { static_cast<LogitsBoard&>(board).fill(filled); });
    };
}

} // namespace ts::gui
