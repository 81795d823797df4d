#pragma once

#include "app/gui/shell/Controls.h"
#include "app/gui/window/PageViewer.h"
#include "app/gui/window/Reporting.h"

#include <QDialog>
#include <QListWidget>
#include <QPushButton>

namespace ts::gui {

/// The pages of the report beside a list of its sections, which orders and drops them in the window's investigation.
class ReportPreview : public QDialog {
    Q_OBJECT

public:
    explicit ReportPreview(MainWindow& window);

private:
    void layOut();
    /// Once the window's work is done.
    void gather();
    /// Sets the pages in the background, and lists the sections if that has not been done.
    void typeset();
    void listSections(const std::vector<std::string>& titles);
    /// Until a section is moved, those that come later keep their usual places.
    void takeList(bool isMoved);
    void moveSection(int by);
    void removeView();
    void followSelection();
    std::string selectedTitle() const;

    MainWindow& m_window;
    ReportDraftPtr m_draft;
    QListWidget* m_sections = new QListWidget;
    QPushButton* m_up = new QPushButton(tr("&Up"));
    QPushButton* m_down = new QPushButton(tr("&Down"));
    QPushButton* m_remove = new QPushButton(tr("&Remove view"));
    PageViewer* m_viewer;
    ElidedLabel* m_count = new ElidedLabel("reportPageCount");
    LatestJob m_job;
};

} // namespace ts::gui
