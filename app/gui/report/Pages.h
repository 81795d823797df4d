#pragma once

#include "app/gui/report/Recording.h"
#include "core/report/Report.h"

#include <map>

namespace ts::gui {

/// A report set on pages of A4, for the PDF and the preview alike. Any thread may set and paint them.
struct Pages {
    /// There is a recording for each of the report's pictures.
    Pages(const Report& report, const std::vector<Recording>& pictures, const Control& control = {});

    /// The same pages always give the same bytes.
    std::string pdf(const Control& control = {}) const;

    QString title;
    std::vector<Recording> all;
    /// Where each section starts, in pages from the top of the first.
    std::map<std::string, double> starts;
};

} // namespace ts::gui
