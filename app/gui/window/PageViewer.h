#pragma once

#include "app/gui/report/Pages.h"
#include "app/gui/shell/Jobs.h"

#include <QAbstractScrollArea>

namespace ts::gui {

/// Shows the pages of a report one below the other. Those in view are painted in the background.
class PageViewer : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit PageViewer(JobBoard& jobs);

    /// The pages that were shown stay until the new ones are painted.
    void setPages(std::shared_ptr<const Pages> pages);
    /// Null until there are any.
    const std::shared_ptr<const Pages>& pages() const { return m_pages; }
    /// Says why there are none.
    void setNote(const QString& note);
    /// Scrolls to the section with this title, if the pages have it.
    void showSection(const std::string& title);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent*) override { arrange(); }
    void scrollContentsBy(int, int) override { paintMissing(); }

private:
    struct Painted {
        QImage image;
        bool isOld = false;
    };

    QSize pageSize() const;
    int pitch() const;
    /// The first page in view, and the one after the last.
    std::pair<int, int> pagesInView() const;
    void arrange();
    void paintMissing();

    std::shared_ptr<const Pages> m_pages;
    QString m_note;
    std::map<int, Painted> m_painted;
    LatestJob m_job;
};

} // namespace ts::gui
