#include "app/gui/window/PageViewer.h"

#include "app/gui/report/Paper.h"

#include <QScrollBar>

namespace ts::gui {
namespace {

constexpr int pageGap = 14;

} // namespace

PageViewer::PageViewer(JobBoard& jobs) : m_job(jobs) {
    setObjectName("reportPages");
    setAccessibleName(tr("The pages of the report"));
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    verticalScrollBar()->setSingleStep(40);
}

void PageViewer::setPages(std::shared_ptr<const Pages> pages) {
    m_pages = std::move(pages);
    arrange();
}

void PageViewer::setNote(const QString& note) {
    m_note = note;
    setPages({});
}

void PageViewer::showSection(const std::string& title) {
    if (m_pages && m_pages->starts.contains(title))
        verticalScrollBar()->setValue(qRound(m_pages->starts.at(title) * pitch()));
}

QSize PageViewer::pageSize() const {
    const int width = std::clamp(viewport()->width() - 2 * pageGap, 100, paperSize.width());
    return {width, width * paperSize.height() / paperSize.width()};
}

int PageViewer::pitch() const {
    return pageSize().height() + pageGap;
}

std::pair<int, int> PageViewer::pagesInView() const {
    const int top = verticalScrollBar()->value();
    return {top / pitch(),
            std::min((top + viewport()->height()) / pitch() + 1, m_pages ? static_cast<int>(m_pages->all.size()) : 0)};
}

void PageViewer::arrange() {
    for (auto& [page, painted] : m_painted)
        painted.isOld = true;
    m_job.stop();
    const int count = m_pages ? static_cast<int>(m_pages->all.size()) : 0;
    verticalScrollBar()->setPageStep(viewport()->height());
    verticalScrollBar()->setRange(0, std::max(count * pitch() + pageGap - viewport()->height(), 0));
    paintMissing();
}

void PageViewer::paintMissing() {
    viewport()->update();
    // The neighbours of those in view are kept ready, so that scrolling shows no blank page.
    const auto [first, end] = pagesInView();
    std::erase_if(m_painted, [&](const auto& each) { return each.first < first - 1 || each.first > end; });
    if (!m_pages || m_job.isRunning())
        return;
    std::vector<int> wanted;
    for (int page = first; page <= end && page < std::ssize(m_pages->all); ++page)
        wanted.push_back(page);
    wanted.push_back(std::max(first - 1, 0));
    std::erase_if(wanted, [this](int page) { return m_painted.contains(page) && !m_painted[page].isOld; });
    if (wanted.empty())
        return;
    const int page = wanted.front();
    const double scale = pageSize().width() * devicePixelRatio() / paperSize.width();
    m_job.start(
        tr("Painting the page"),
        [pages = m_pages, page, scale](const Control&) { return pages->all[page].image(scale); },
        [this, page](QImage image) {
            m_painted[page] = {std::move(image)};
            m_job.stop();
            paintMissing();
        });
}

void PageViewer::paintEvent(QPaintEvent*) {
    QPainter painter(viewport());
    const Ink ink(palette());
    painter.fillRect(viewport()->rect(), blend(ink.text, ink.paper, 0.85));
    painter.setPen(ink.text);
    if (!m_pages)
        painter.drawText(viewport()->rect().adjusted(40, 0, -40, 0), Qt::AlignCenter | Qt::TextWordWrap, m_note);
    for (auto [page, end] = pagesInView(); page < end; ++page) {
        const QRect place(QPoint((viewport()->width() - pageSize().width()) / 2,
                                 pageGap + page * pitch() - verticalScrollBar()->value()),
                          pageSize());
        painter.fillRect(place, Qt::white);
        if (const auto painted = m_painted.find(page); painted != m_painted.end())
            painter.drawImage(painted->second.isOld
                                  ? QRectF(place)
                                  : QRectF(place.topLeft(), QSizeF(painted->second.image.size()) / devicePixelRatio()),
                              painted->second.image);
    }
}

} // namespace ts::gui
