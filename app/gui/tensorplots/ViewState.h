#pragma once

#include "app/gui/tensorplots/PairView.h"
#include "core/json/Json.h"

namespace ts::gui {

/// Adds the slice, the zoom, the crosshair and the kind of difference to a page's state.
void addViewState(PairView& view, Json& state);
/// What does not fit the subject is left out.
void restoreViewState(PairView& view, const Json& state);

Json toJson(const ColourChoice& choice);
/// The choice, with whatever the JSON says of it.
ColourChoice coloursIn(const Json& json, ColourChoice choice = {});

} // namespace ts::gui
