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
    const Source* current() const;

private:
    void rebuild();
    QWidget* lineFor(const Source* source);
    QWidget* stepChooser(const Source* source);
    QMenu* menuFor(const Source* source, QWidget* parent);

    Sources& m_sources;
    QScrollArea* m_scroll = new QScrollArea;
    std::vector<std::pair<const Source*, QWidget*>> m_lines;
};

} // namespace ts::gui
