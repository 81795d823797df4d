#pragma once

#include <string>

namespace ts::gui {

class MainWindow;

/// Once the window's work is done, makes the report of its investigation in the background, as `tensorscope report`
/// does.
void exportReport(MainWindow& window, const std::string& path);

} // namespace ts::gui
