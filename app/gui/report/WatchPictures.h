#pragma once

#include "app/gui/plots/Picture.h"
#include "app/gui/watchplots/WatchView.h"

namespace ts::gui {

/// The plots of the Watch page, as they are in that view.
Picture watchPicture(const watch::RecordPtr& record, const WatchView& view, QSize size);

} // namespace ts::gui
