#pragma once

#include "app/gui/shell/Notes.h"
#include "app/gui/shell/Session.h"
#include "core/base/OutputFile.h"
#include "core/dumps/FileIndex.h"
#include "core/investigation/Links.h"
#include "core/investigation/Results.h"
#include "core/tables/Table.h"

#include <QMenu>
#include <QWidget>

namespace ts::gui {

class NameFilter;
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
    /// Set if the workbook has a layout of its own.
    std::function<void(OutputFile&, const std::vector<Table>&, const Control&)> writeWorkbook;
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
    /// Whether it can show sources of this kind, and the kind that it is showing.
    virtual bool takes(SourceKind kind) const { return kind == SourceKind::Dump; }
    virtual SourceKind sourceKind() const { return SourceKind::Dump; }
    /// What it needs, while nothing that it takes is open; otherwise empty.
    virtual QString lack() const = 0;
    /// It has become the page that is shown, or no longer is.
    virtual void setCurrent(bool) {}
    /// What goes below Sources in the left column; the window takes it over.
    virtual QWidget* sidePanel() = 0;
    /// What goes above both columns, if anything; the window takes it over.
    virtual QWidget* topPanel() { return nullptr; }
    /// Nothing if there is nothing to export yet.
    virtual std::optional<Export> exportTables() const = 0;
    /// The plot that zoom commands go to when none has the focus.
    virtual Plot* mainPlot() = 0;
    virtual void focusFilter() = 0;
    /// Copies what `focused` shows and returns true, if the page has a better way than the widget's own.
    virtual bool copyFrom(QWidget*) { return false; }
    virtual void saveLayout() const = 0;
    virtual void resetLayout() = 0;

    /// What is selected and in view.
    virtual Json state() = 0;
    /// Takes on as much of a state as fits, which may come from a file. Returns false to be called again once the work
    /// in hand is done.
    virtual bool restore(const Json& state) = 0;
    /// The name of the selected pair, row, step or event, for a note; empty if there is none.
    virtual QString subject() const = 0;
    virtual std::vector<Link> links() const { return {}; }
    /// Ways to at most `most` of its tensors, series or events whose names match.
    virtual std::vector<Link> find(const NameFilter&, std::size_t) { return {}; }
    /// What a picture of its present view is called.
    virtual QString caption() const { return subject().isEmpty() ? title() : title() + ": " + subject(); }

    enum class Extent { Tensor, Slice, Region };
    /// What its maps show, if it has any.
    virtual std::optional<NamedTensor> values(Extent) { return std::nullopt; }
    /// Hands a report the results that it has finished, which need not be worked out again.
    virtual void share(Results&) const {}

    const Commands& commands() const { return m_commands; }

signals:
    /// lack() or sourceKind() may have changed.
    void inputChanged();
    void subjectChanged();
    /// The user asks to follow its first link.
    void linkWanted();
    /// It is about to show something else, and Back should return here.
    void aboutToJump();
    /// Its side panel needs a wide column for now, or no longer does.
    void wideSideWanted(bool isWanted);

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
