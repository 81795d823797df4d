#pragma once

#include "app/gui/shell/Page.h"
#include "app/gui/tensorview/MapsPanel.h"

namespace ts::gui {

/// Adds the slice and the zoom to a page's state.
void addViewState(PairView& view, Json& state);
/// What does not fit the subject is left out.
void restoreViewState(PairView& view, const Json& state);

/// The values of the map that has the focus, or else of the last one.
std::optional<NamedTensor> valuesShown(PairView& view, const MapsPanel& maps, const std::string& name,
                                       Page::Extent extent);

} // namespace ts::gui
