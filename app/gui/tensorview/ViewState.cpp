#include "app/gui/tensorview/ViewState.h"

#include "app/gui/plots/Axis.h"
#include "core/exchange/TensorFiles.h"
#include "core/investigation/ViewJson.h"
#include "core/tensor/Views.h"

#include <QApplication>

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
}

std::optional<NamedTensor> valuesShown(PairView& view, const MapsPanel& maps, const std::string& name,
                                       Page::Extent extent) {
    const Subject& subject = view.subject();
    if (!subject.hasCells())
        return std::nullopt;
    const Channel last = subject.hasDifference() ? Difference : subject.second ? Target : Baseline;
    const Channel channel = std::min(maps.channelOf(QApplication::focusWidget()).value_or(last), last);
    TensorPtr tensor = channel == Difference ? differenceOf(subject.first, subject.second)
                       : channel == Target   ? subject.second
                                             : subject.first;
    if (extent != Page::Extent::Tensor) {
        const Viewport& viewport = view.viewport();
        const Box box = view.slice().boxOf(
            extent == Page::Extent::Slice ? viewport.whole() : viewport.region().value_or(viewport.visible()));
        Shape shape;
        for (int axis = 0; axis < std::ssize(box.extent); ++axis)
            if (view.slice().isDrawn(axis) || box.extent[axis] > 1)
                shape.push_back(box.extent[axis]);
        tensor = reshaped(boxOf(tensor, box), shape);
    }
    return NamedTensor{
        name + " " + (channel == Difference ? "difference" : view.nameOf(channel).toLower().toStdString()), tensor};
}

} // namespace ts::gui
