#include "app/gui/compare/ViewState.h"

#include "app/gui/plots/Axis.h"
#include "app/gui/shell/StateJson.h"
#include "core/exchange/TensorFiles.h"
#include "core/tensor/Views.h"

#include <QApplication>

namespace ts::gui {

void addViewState(PairView& view, QJsonObject& state) {
    if (!view.subject().hasCells())
        return;
    QJsonArray indices;
    for (const Index index : view.slice().indices)
        indices.append(qint64{index});
    state["slice"] =
        QJsonObject{{"rows", view.slice().rowAxis}, {"columns", view.slice().columnAxis}, {"indices", indices}};
    state["across"] = toJson(view.viewport().across());
    state["down"] = toJson(view.viewport().down());
}

void restoreViewState(PairView& view, const QJsonObject& state) {
    Slice slice = view.slice();
    const QJsonArray indices = state["slice"]["indices"].toArray();
    if (!view.subject().hasCells() || indices.size() != std::ssize(slice.shape))
        return;
    const auto isAxis = [&](int axis) { return axis >= 0 && axis < indices.size() && slice.shape[axis] > 1; };
    if (const int rows = state["slice"]["rows"].toInt(), columns = state["slice"]["columns"].toInt();
        isAxis(rows) && isAxis(columns) && rows != columns) {
        slice.rowAxis = rows;
        slice.columnAxis = columns;
    }
    for (std::size_t axis = 0; axis < slice.shape.size(); ++axis)
        slice.indices[axis] =
            std::clamp<Index>(indices[axis].toInteger(), slice.shape[axis] > 1 ? Slice::all : 0, slice.shape[axis] - 1);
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
