#pragma once

#include "app/gui/shell/Sources.h"

#include <QWidget>

namespace ts::gui {

/// Takes files and folders dropped anywhere on a window. During a drag it shows a zone for each role.
class DropZones : public QWidget {
    Q_OBJECT

public:
    DropZones(Sources& sources, QWidget* window);

    /// In the window's coordinates.
    QRect zoneOf(Role role) const;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    std::optional<Role> roleAt(QPoint point) const;

    Sources& m_sources;
    std::optional<Role> m_hovered;
};

/// Sorted by name, so that of two that arrive together the first is the baseline.
std::vector<std::string> pathsByName(const QStringList& files);

} // namespace ts::gui
