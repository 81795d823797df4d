#pragma once

#include "app/gui/shell/Session.h"
#include "core/report/Table.h"

#include <QMenu>
#include <QWidget>

namespace ts::gui {

class Plot;

/// A copy of what a page lists, which a background job can write while the page goes on changing.
struct Export {
    std::vector<Table> tables;
    /// Keeps alive the rows that the tables look at.
    std::shared_ptr<const void> rows;
    /// The number of rows before filtering.
    std::size_t totalRows = 0;
    /// How many of the last tables, such as a summary, list no rows of the page.
    std::size_t extraTables = 0;
};

/// One tab of the window.
class Page : public QWidget {
    Q_OBJECT

public:
    /// The commands that a page adds to the menus while it is shown. A null action is a separator.
    struct Commands {
        QList<QAction*> edit;
        QList<QAction*> view;
        QList<QAction*> go;
    };

    using QWidget::QWidget;

    /// The name that --page takes.
    virtual QString key() const = 0;
    virtual QString title() const = 0;
    /// The digit that shows it, with Ctrl.
    virtual int number() const = 0;
    /// What goes below Sources in the left column; the window takes it over.
    virtual QWidget* sidePanel() = 0;
    /// Nothing if there is nothing to export yet.
    virtual std::optional<Export> exportTables() const = 0;
    /// The plot that zoom commands go to when none has the focus.
    virtual Plot* mainPlot() = 0;
    virtual void focusFilter() = 0;
    /// Copies what `focused` shows and returns true, if the page has a better way than the widget's own.
    virtual bool copyFrom(QWidget*) { return false; }
    virtual void saveLayout() const = 0;
    virtual void resetLayout() = 0;

    const Commands& commands() const { return m_commands; }

protected:
    Commands& ownCommands() { return m_commands; }

    template <class Slot> QAction* makeAction(const QString& text, const QKeySequence& key, Slot slot) {
        auto* action = new QAction(text, this);
        action->setShortcut(key);
        connect(action, &QAction::triggered, this, slot);
        return action;
    }

private:
    Commands m_commands;
};

} // namespace ts::gui
