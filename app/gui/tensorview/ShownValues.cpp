#include "app/gui/tensorview/ShownValues.h"

#include "app/gui/plots/Axis.h"
#include "core/exchange/TensorFiles.h"
#include "core/tensor/Views.h"

#include <QApplication>

namespace ts::gui {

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
