#pragma once

namespace ts::gui {

class MainWindow;

/// Puts every command, the pages' too, in the window's menus with its key.
void buildMenus(MainWindow& window);

} // namespace ts::gui
