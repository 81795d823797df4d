#include "app/gui/report/CompareViews.h"

#include "app/gui/report/MapsPicture.h"
#include "app/gui/report/Paper.h"
#include "app/gui/tensorplots/PairPlots.h"
#include "app/gui/tensorplots/ViewState.h"
#include "app/gui/views/Views.h"

#include <QLayout>

namespace ts::gui {

CompareViews::CompareViews(const Results& results, const SourceList& sources, const CompareRequest& request,
                           BackendPtr backend)
    : m_scene{.roster = results.roster,
              .anatomy = results.anatomy,
              .isSaved = results.saved != nullptr,
              .sources = sources,
              .backend = std::move(backend),
              .request = request},
      m_saved(results.saved) {}

int CompareViews::heightOf(View view, const Subject& subject) const {
    switch (view) {
    case View::Overview: return std::clamp(static_cast<int>(m_scene.anatomy->grid.lines.size()) * 19 + 130, 340, 900);
    case View::Maps:
        return subject.first->count() == 1 ? 170 : Slice::of(subject.first->shape()).isVector() ? 280 : 440;
    case View::Logits: return 560;
    default: return 460;
    }
}

Picture CompareViews::picture(View view, std::size_t row, const Json& state, const Control& control,
                              std::optional<int> height) const {
    Scene scene = m_scene;
    scene.row = row;
    PairView pair;
    pair.setSubject(rowSubject(roster(), scene.anatomy, row, m_saved.get()));
    if (const std::optional<Coordinate> worst = worstCoordinate(scene.pair()); worst && !m_saved)
        pair.suggestSlice(*worst);
    restoreViewState(pair, state);
    scene.aimAt(pair);
    scene.choices = ViewChoices::in(state["choices"]);
    scene.colours = coloursIn(state["colours"]);
    if (view == View::Maps && !scene.subject.hasCells())
        throw Error({.cause = scene.subject.first ? "the tensor is empty" : scene.subject.note.toStdString()});
    const QSize size = scene.size = {columnWidth, height.value_or(heightOf(view, scene.subject))};

    if (view == View::Maps) {
        pair.viewport().setOutlines(outlinesOf(scene.pair(), pair.slice()));
        return {size, [maps = MapsPicture(pair, scene.colours, size, *scene.backend, control)](Sheet& sheet) {
                    maps.draw(sheet);
                }};
    }
    std::vector<Filling> fillings;
    readingOf(view, scene)(control, [&fillings](Filling filling) { fillings.push_back(std::move(filling)); });
    return {size, [=](Sheet& sheet) {
                const std::unique_ptr<Board> board(makeBoard(view));
                fitToPaper(*board, size);
                for (const Filling& fill : fillings) {
                    board->layout()->activate();
                    fill(*board);
                }
                sheet.draw(*board, QRect({}, size));
            }};
}

Picture CompareViews::strip() const {
    static constexpr QRect place(0, 0, columnWidth, 150);
    const Table table = roster().table();
    const Column& column = table.columns.back();
    return {place.size(), [roster = roster(), column, bars = stripBars(roster(), column)](Sheet& sheet) {
                ErrorStrip plot;
                fitToPaper(plot, place.size());
                showBars(plot, bars, roster, column);
                sheet.draw(plot, place);
            }};
}

Table CompareViews::otherChoices(std::size_t row, std::size_t most, const Control& control) const {
    const PairRow& pair = roster().rows()[row];
    std::vector<Choices> flips = *m_scene.memos->choices.get(
        row, [&] { return choicesOf(*pair.baseline, *pair.target, pair.omission(), control); });
    std::erase_if(flips, [](const Choices& choices) { return !choices.isFlip(); });
    std::ranges::stable_sort(flips, std::greater(),
                             [](const Choices& choices) { return std::isnan(choices.kl) ? infinity : choices.kl; });
    flips.resize(std::min(flips.size(), most));

    const Tokens& tokens = m_scene.anatomy->tokens;
    const Shape shape = shapeOfRow(pair);
    const auto lines = std::make_shared<std::vector<std::array<Cell, 6>>>();
    for (const Choices& choices : flips) {
        const Coordinate at = coordinateOf(choices.position, Shape(shape.begin(), shape.end() - 1));
        const std::vector<std::string> labels =
            at.empty() ? Words() : tokens.labelsAlong(pair, shape, static_cast<int>(at.size()) - 1, at);
        auto& line = lines->emplace_back();
        line[0] = labels.empty() ? toText(at)
                  : countOf(shape) / shape.back() > std::ssize(labels)
                      ? toText(Coordinate(at.begin(), at.end() - 1)) + " " + labels[at.back()]
                      : labels[at.back()];
        for (std::size_t side = 0; side < choices.likeliest.size(); ++side) {
            if (choices.likeliest[side].empty()) {
                line[1 + 2 * side] = std::string("nothing: NaN or infinity");
                continue;
            }
            const Choices::Token& token = choices.likeliest[side].front();
            line[1 + 2 * side] = tokens.choiceText(token.id, shape.back());
            line[2 + 2 * side] = token.probability;
        }
        line[5] = std::isfinite(choices.kl) ? Cell(QString::number(choices.kl, 'f', 5).toStdString()) : Cell();
    }
    Table table{.rows = allRows(lines->size())};
    for (const auto& [title, look] : {std::pair("After the token", Look::Text),
                                      {"the baseline chooses", Look::Text},
                                      {"at", Look::Percent},
                                      {"and the target", Look::Text},
                                      {"at", Look::Percent},
                                      {"KL [nats]", Look::Value}})
        table.columns.push_back(
            {.title = title,
             .look = look,
             .cell = [lines, at = table.columns.size()](std::size_t line) { return (*lines)[line][at]; },
             .brief = true});
    return table;
}

} // namespace ts::gui
