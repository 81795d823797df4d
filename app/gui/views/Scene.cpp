#include "app/gui/views/Scene.h"

#include "app/gui/plots/Plot.h"
#include "app/gui/tensorplots/PairPlots.h"
#include "core/investigation/ViewJson.h"
#include "core/text/Unicode.h"

namespace ts::gui {

std::string_view keyOf(View view) {
    constexpr std::array<std::string_view, allViews.size()> keys{"overview", "maps",  "values", "heads",
                                                                 "lines",    "steps", "logits"};
    return keys[static_cast<std::size_t>(view)];
}

QString titleOf(View view) {
    const QString key = shown(keyOf(view));
    return key.first(1).toUpper() + key.sliced(1);
}

Json ViewChoices::json() const {
    return Json::object({{"by_cause", byCause},
                         {"measure", static_cast<int>(measure)},
                         {"heads", heads ? Json::list({heads->axis, heads->size}) : Json()},
                         {"head_channel", static_cast<int>(headChannel)},
                         {"sorts_heads", sortsHeads},
                         {"draws_column", drawsColumn},
                         {"over_layers", overLayers},
                         {"sorts_tokens", sortsTokens},
                         {"token", token}});
}

ViewChoices ViewChoices::in(const Json& json) {
    const std::optional<Index> axis = json["heads"][0].asInteger();
    const std::optional<Index> size = json["heads"][1].asInteger();
    const std::optional<Index> position = json["token"].asInteger();
    return {json["by_cause"].isTrue(),
            std::max(numberedIn(json["measure"], Measure::NonFinite).value_or(Measure::Rms), Measure::Rms),
            axis >= 0 && axis < 64 && size > 0 ? std::optional(Heads{static_cast<int>(*axis), *size}) : std::nullopt,
            numberedIn(json["head_channel"], Difference).value_or(Difference),
            json["sorts_heads"].isTrue(),
            json["draws_column"].isTrue(),
            json["over_layers"].isNull() ? std::nullopt : std::optional(json["over_layers"].isTrue()),
            json["sorts_tokens"].isTrue(),
            position >= 0 ? position : std::nullopt};
}

void Scene::aimAt(PairView& view) {
    subject = view.subject();
    slice = view.slice();
    differenceKind = view.differenceKind();
    crosshair = view.viewport().crosshair();
}

CellPosition Scene::cell() const {
    if (crosshair && slice.whole().contains(*crosshair))
        return *crosshair;
    const std::optional<Coordinate> worst = subject.second ? worstCoordinate(pair()) : std::nullopt;
    CellPosition found = worst ? slice.cellOf(*worst) : CellPosition();
    if (choices.token && anatomy->tokens.axisOf(pair(), slice.shape) == slice.rowAxis)
        found.row = *choices.token % slice.whole().rows;
    return found;
}

QString Scene::lackOfValues() const {
    if (isSaved)
        return QObject::tr("A saved result has no values. Open the dumps to see this view.");
    if (!subject.first)
        return subject.note;
    return subject.hasCells() ? QString()
                              : QObject::tr("Empty: the shape is %1").arg(shown(toText(subject.first->shape())));
}

Slice Scene::plainSlice() const {
    const std::optional<Coordinate> worst = subject.second ? worstCoordinate(pair()) : std::nullopt;
    Slice plain = slice;
    for (std::size_t axis = 0; axis < plain.indices.size(); ++axis)
        if (plain.indices[axis] == Slice::all)
            plain.indices[axis] = worst ? (*worst)[axis] : 0;
    return plain;
}

std::pair<QString, Pen> Scene::sideOf(Channel channel) const {
    if (channel == Difference)
        return {differenceName(differenceKind), &Ink::text};
    return (channel == Target) != subject.firstIsTarget ? std::pair(QObject::tr("Target"), &Ink::target)
                                                        : std::pair(QObject::tr("Baseline"), &Ink::baseline);
}

std::vector<LegendEntry> legendOfSides(const std::vector<std::pair<QString, Pen>>& sides) {
    std::vector<LegendEntry> legend;
    legend.reserve(sides.size());
    for (const auto& [name, pen] : sides)
        legend.push_back({Mark::Square, name.toLower(), pen});
    return legend;
}

std::optional<std::size_t> rowNamedIn(const Json& state, const std::vector<PairRow>& rows) {
    const auto found = std::ranges::find_if(
        rows, [&label = state["pair"].spelling(), &name = state["name"].spelling()](const PairRow& row) {
            return name.empty() ? printable(row.label()) == label : row.name == name;
        });
    return found == rows.end() ? std::nullopt : std::optional<std::size_t>(found - rows.begin());
}

void Board::showNote(const QString& note) {
    for (QWidget* child : findChildren<QWidget*>(Qt::FindDirectChildrenOnly))
        child->setVisible(child == findChild<QWidget*>({}, Qt::FindDirectChildrenOnly));
    auto* first = findChild<Plot*>();
    first->setTitle({});
    first->setNote(note);
}

Reading noteReading(const QString& note) {
    return [note](const Control&, const auto& deliver) { deliver([note](Board& board) { board.showNote(note); }); };
}

} // namespace ts::gui
