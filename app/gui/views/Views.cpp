#include "app/gui/views/Views.h"

#include "app/gui/views/HeadsView.h"
#include "app/gui/views/LogitsView.h"
#include "app/gui/views/OverviewView.h"
#include "app/gui/views/SeriesViews.h"
#include "app/gui/views/ValuesView.h"

namespace ts::gui {

Board* makeBoard(View view) {
    switch (view) {
    case View::Overview: return makeOverviewBoard();
    case View::Values: return makeValuesBoard();
    case View::Heads: return makeHeadsBoard();
    case View::Logits: return makeLogitsBoard();
    default: return makeSeriesBoard();
    }
}

Reading readingOf(View view, const Scene& scene) {
    switch (view) {
    case View::Overview: return readOverview(scene);
    case View::Values: return readValues(scene);
    case View::Heads: return readHeads(scene);
    case View::Logits: return readLogits(scene);
    case View::Steps: return readSteps(scene);
    default: return readLines(scene);
    }
}

} // namespace ts::gui
