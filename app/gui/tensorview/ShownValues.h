#pragma once

#include "app/gui/shell/Page.h"
#include "app/gui/tensorview/MapsPanel.h"

namespace ts::gui {

/// The values of the map that has the focus, or else of the last one.
std::optional<NamedTensor> valuesShown(PairView& view, const MapsPanel& maps, const std::string& name,
                                       Page::Extent extent);

} // namespace ts::gui
