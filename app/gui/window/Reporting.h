#pragma once

#include "core/report/Report.h"

namespace ts::gui {

class MainWindow;

/// Has every page that has its input finish its work, and then hands over what they found.
void gatherReport(MainWindow& window, const std::function<void(std::shared_ptr<const Report>)>& deliver);

/// Throws an Error unless the name ends in .xlsx, .html, .pdf or .md.
void requireReportName(const std::string& path);

/// From any thread. Throws an Error.
void writeReport(const Report& document, const std::string& path, const std::vector<std::string>& inputs,
                 const Control& control = {});

} // namespace ts::gui
