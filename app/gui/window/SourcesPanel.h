#pragma once

#include "app/gui/shell/Sources.h"

#include <QMenu>
#include <QScrollArea>
#include <QVBoxLayout>

namespace ts::gui {

/// A line for each source, with its role, kind, size and step, and a menu.
class SourcesPanel : public QWidget {
    Q_OBJECT

public:
    explicit SourcesPanel(Sources& sources);

    /// The source whose line has the focus; or else the last one.
    const OpenSource* current() const;

private:
    void rebuild();
    QWidget* lineFor(const OpenSource* source);
    QWidget* stepChooser(const OpenSource* source);
    QMenu* menuFor(const OpenSource* source, QWidget* parent);

    Sources& m_sources;
    QScrollArea* m_scroll = new QScrollArea;
    std::vector<std::pair<const OpenSource*, QWidget*>> m_lines;
};

} // namespace ts::gui
