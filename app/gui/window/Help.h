#pragma once

#include <QWidget>

namespace ts::gui {

class MainWindow;

void showKeys(MainWindow& window);
/// The README and the pages of docs/, which are built into the program.
void showManual(QWidget& window);
void showAbout(MainWindow& window);

} // namespace ts::gui
