#pragma once

#include "app/gui/shell/Controls.h"
#include "core/investigation/Notes.h"

#include <QMenu>
#include <QTabBar>
#include <QToolBar>

namespace ts::gui {

class MainWindow;

/// The tabs of the pages between the common commands, which the menus have too.
class ToolBar : public QToolBar {
    Q_OBJECT

public:
    /// It takes over the tabs.
    ToolBar(MainWindow& window, QTabBar* tabs);

    QList<QAction*> reportCommands() const { return {m_add, m_report}; }
    QList<QAction*> editCommands() const { return {m_swap, m_options, m_note, m_reviewed}; }
    QList<QAction*> goCommands() const { return {m_find, m_back, m_forward, m_links, m_list}; }

    /// The links, then the note and the mark; and, given the plot that was clicked, what can be done with it.
    void showLinks(QPoint at, QWidget* plot = nullptr);
    /// Follows the first link, or shows why it cannot be followed and what else can.
    void followFirstLink();

private:
    /// `name` is the button's, for tests and screen readers.
    void add(QAction* action, const char* name, QKeyCombination key);
    void connectCommands();
    void refresh();
    /// That of what is selected, or a blank one, leading to the present view.
    Note currentNote() const;
    void showOptions();
    void askForNote();
    void setReviewed(bool reviewed);
    void showNotes();
    void addToReport();
    QPoint below(QAction* action) const;

    MainWindow& m_window;
    QAction* m_open = new QAction(tr("Open"), this);
    QAction* m_swap = new QAction(tr("&Swap baseline and target"), this);
    QAction* m_options = new QAction(tr("&Options…"), this);
    QAction* m_find = new QAction(tr("Fin&d anything…"), this);
    QAction* m_back = new QAction(tr("&Back"), this);
    QAction* m_forward = new QAction(tr("&Forward"), this);
    QAction* m_links = new QAction(tr("&Links…"), this);
    QAction* m_note = new QAction(tr("No&te…"), this);
    QAction* m_reviewed = new QAction(tr("&Reviewed"), this);
    QAction* m_list = new QAction(tr("&All notes…"), this);
    QAction* m_add = new QAction(tr("A&dd to report"), this);
    QAction* m_report = new QAction(tr("Previe&w the report…"), this);
    ElidedLabel* m_text = new ElidedLabel("noteText");
};

} // namespace ts::gui
