#include "app/gui/tensorplots/ViewState.h"

#include "core/investigation/ViewJson.h"

namespace ts::gui {

void addViewState(PairView& view, Json& state) {
    if (!view.subject().hasCells())
        return;
    const Slice& slice = view.slice();
    state.set("slice", Json::object({{"rows", slice.rowAxis},
                                     {"columns", slice.columnAxis},
                                     {"indices", Json::list({slice.indices.begin(), slice.indices.end()})}}));
    state.set("across", toJson(view.viewport().across()));
    state.set("down", toJson(view.viewport().down()));
    if (const std::optional<CellPosition>& cell = view.viewport().crosshair())
        state.set("cell", Json::list({cell->row, cell->column}));
    state.set("difference", static_cast<int>(view.differenceKind()));
}

void restoreViewState(PairView& view, const Json& state) {
    Slice slice = view.slice();
    const std::vector<Json>& indices = state["slice"]["indices"].items();
    if (!view.subject().hasCells() || indices.size() != slice.shape.size())
        return;
    const auto isAxis = [&](Index axis) { return axis >= 0 && axis < std::ssize(indices) && slice.shape[axis] > 1; };
    if (const Index rows = state["slice"]["rows"].asInteger().value_or(0),
        columns = state["slice"]["columns"].asInteger().value_or(0);
        isAxis(rows) && isAxis(columns) && rows != columns) {
        slice.rowAxis = static_cast<int>(rows);
        slice.columnAxis = static_cast<int>(columns);
    }
    for (std::size_t axis = 0; axis < slice.shape.size(); ++axis)
        slice.indices[axis] = std::clamp<Index>(indices[axis].asInteger().value_or(0),
                                                slice.shape[axis] > 1 ? Slice::all : 0, slice.shape[axis] - 1);
    view.setSlice(slice);
    const auto range = [&](const char* key, Index cells) {
        const Interval whole{0, static_cast<double>(cells)};
        const Interval wanted = intervalIn(state[key]).value_or(whole);
        return wanted.length() < 1 ? whole : keptInside(wanted, whole);
    };
    view.viewport().setView(range("across", slice.whole().columns), range("down", slice.whole().rows));
    if (const CellPosition cell{state["cell"][0].asInteger().value_or(-1), state["cell"][1].asInteger().value_or(-1)};
        slice.whole().contains(cell))
        view.viewport().setCrosshair(cell, view.subject().hasDifference() ? Difference : Baseline);
    view.setDifferenceKind(numberedIn(state["difference"], DifferenceKind::Relative).value_or(view.differenceKind()));
}

Json toJson(const ColourChoice& choice) {
    return Json::object({{"scale", static_cast<int>(choice.scale)},
                         {"range", static_cast<int>(choice.range)},
                         {"values", ts::toJson(choice.typedValues)},
                         {"differences", ts::toJson(choice.typedDifferences)}});
}

ColourChoice coloursIn(const Json& json, ColourChoice choice) {
    choice.scale = numberedIn(json["scale"], ColourChoice::Scale::SignedLog).value_or(choice.scale);
    choice.range = numberedIn(json["range"], ColourChoice::Range::Typed).value_or(choice.range);
    choice.typedValues = intervalIn(json["values"]).value_or(choice.typedValues);
    choice.typedDifferences = intervalIn(json["differences"]).value_or(choice.typedDifferences);
    return choice;
}

} // namespace ts::gui
