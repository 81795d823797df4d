#pragma once

#include "app/gui/shell/Controls.h"

#include <QMenu>

namespace ts::gui {

class MainWindow;

/// Beside the tabs: the options, Back and Forward, the links from what is selected, and its note and reviewed mark.
class ReviewBar : public QWidget {
    Q_OBJECT

public:
    explicit ReviewBar(MainWindow& window);

    QList<QAction*> goCommands() const { return {m_back, m_forward, m_links, m_list}; }
    QList<QAction*> editCommands() const { return {m_note, m_reviewed}; }
    QAction* optionsCommand() const { return m_options; }

    /// The links, then the note and the mark.
    void showLinks(QPoint at);
    /// Follows the first link, or shows why it cannot be followed and what else can.
    void followFirstLink();

    /// The note gives way to the tabs.
    QSize sizeHint() const override;

private:
    void refresh();
    /// That of what is selected, or a blank one, leading to the present view.
    Note currentNote() const;
    void showOptions();
    void askForNote();
    void setReviewed(bool reviewed);
    void showNotes();
    QPoint below(const QAction* action) const;

    MainWindow& m_window;
    QAction* m_options = new QAction(tr("&Options…"), this);
    QAction* m_back = new QAction(tr("&Back"), this);
    QAction* m_forward = new QAction(tr("&Forward"), this);
    QAction* m_links = new QAction(tr("&Links…"), this);
    QAction* m_note = new QAction(tr("No&te…"), this);
    QAction* m_reviewed = new QAction(tr("&Reviewed"), this);
    QAction* m_list = new QAction(tr("&All notes…"), this);
    ElidedLabel* m_text = new ElidedLabel("noteText");
};

} // namespace ts::gui
