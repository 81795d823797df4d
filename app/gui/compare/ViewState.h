#pragma once

#include "app/gui/compare/MapsPanel.h"
#include "app/gui/shell/Page.h"

namespace ts::gui {

/// Adds the slice and the zoom to a page's state.
void addViewState(PairView& view, QJsonObject& state);
/// What does not fit the subject is left out.
void restoreViewState(PairView& view, const QJsonObject& state);

/// The values of the map that has the focus, or else of the last one.
std::optional<NamedTensor> valuesShown(PairView& view, const MapsPanel& maps, const std::string& name,
                                       Page::Extent extent);

} // namespace ts::gui
