#pragma once

#include <string>

namespace ts::gui {

class MainWindow;

/// Once the window's work is done, makes the report of its investigation in the background, as `tensorscope report`
/// does.
void exportReport(MainWindow& window, const std::string& path);
/// Asks where, and exports it there.
void askForReport(MainWindow& window);
/// Shows its pages, with the means to order, drop and export its sections.
void previewReport(MainWindow& window);

} // namespace ts::gui
