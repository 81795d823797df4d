#pragma once

#include "app/gui/plots/Picture.h"
#include "core/investigation/Results.h"
#include "core/report/Report.h"

namespace ts::gui {

/// The charts and pictures of a report, laid out and not yet painted.
class Illustrations {
public:
    /// Reads all that they show. Any thread may do this.
    Illustrations(const Investigation& investigation, const Results& results, const BackendPtr& backend,
                  const Control& control = {});

    /// Paints them, on the GUI thread.
    void addTo(Report& report) const;

private:
    void addComparison(const Results& results, const Backend& backend, const Control& control);
    void addCurves(const Investigation& investigation, const Results& results, const Control& control);

    std::vector<std::pair<Report::Chart, Picture>> m_charts;
    std::vector<std::pair<std::string, Picture>> m_pictures;
};

} // namespace ts::gui
