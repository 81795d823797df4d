#pragma once

#include <QIcon>
#include <QString>

namespace ts::gui {

/// Sets the whole application's look: "light", "dark", or anything else to follow the desktop.
void applyTheme(const QString& name);

QIcon applicationIcon();

} // namespace ts::gui
