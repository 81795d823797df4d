#pragma once

#include <QAction>

namespace ts::gui {

class MainWindow;

/// Puts every command, the pages' too, in the window's menus with its key.
void buildMenus(MainWindow& window);

/// The commands that the menus have on the present page.
QList<QAction*> commandsOf(const MainWindow& window);
/// What a command is called outside its menu, and the key or gesture that runs it.
QString nameOf(const QAction& command);
QString keysOf(const QAction& command);

} // namespace ts::gui
