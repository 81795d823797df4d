#include "app/gui/window/Finder.h"

#include "app/gui/shell/Controls.h"
#include "app/gui/window/MainWindow.h"
#include "app/gui/window/Menus.h"

#include <QHeaderView>
#include <QKeyEvent>

namespace ts::gui {

Finder::Finder(MainWindow& window) : QDialog(&window, Qt::Popup), m_window(window) {
    setAttribute(Qt::WA_DeleteOnClose);
    m_text->setObjectName("finderText");
    m_text->setPlaceholderText(tr("A tensor, series, kernel or command: parts of its name, such as 7 q_proj"));
    m_found->setObjectName("finderList");
    m_found->setColumnCount(2);
    m_found->setHeaderHidden(true);
    m_found->setRootIsDecorated(false);
    m_found->setUniformRowHeights(true);
    m_found->setTextElideMode(Qt::ElideMiddle);
    m_found->setFocusPolicy(Qt::NoFocus);
    m_found->header()->setStretchLastSection(false);
    m_found->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    m_found->header()->resizeSection(1, fontMetrics().height() * 9);
    auto* frame = new QFrame;
    frame->setFrameShape(QFrame::Box);
    frame->setForegroundRole(QPalette::PlaceholderText);
    auto* layout = new QVBoxLayout(frame);
    layout->addWidget(m_text);
    layout->addWidget(m_found);
    tightColumn(this)->addWidget(frame);
    resize((QSize(44, 26) * fontMetrics().height()).boundedTo(window.centralWidget()->size()));
    move(window.centralWidget()->mapToGlobal(QPoint((window.width() - width()) / 2, 0)));
    connect(m_text, &QLineEdit::textChanged, this, &Finder::search);
    connect(m_found, &QTreeWidget::itemClicked, this, &Finder::choose);
    m_text->setFocus();
    search();
}

void Finder::search() {
    constexpr std::size_t mostOfAPage = 100;
    const QStringList words = m_text->text().split(' ', Qt::SkipEmptyParts);
    const NameFilter matches(words.size() > 1 ? '*' + words.join('*') + '*' : words.value(0));
    m_found->clear();
    m_deeds.clear();
    for (QAction* command : commandsOf(m_window))
        if (command->isEnabled() && matches(nameOf(*command).toStdString()))
            offer(nameOf(*command), keysOf(*command), [command] { command->trigger(); });
    std::vector<Page*> pages = words.isEmpty() ? std::vector<Page*>() : m_window.pages();
    std::ranges::stable_partition(pages, [this](const Page* page) { return page == &m_window.currentPage(); });
    for (Page* page : pages)
        for (const Link& link : page->find(matches, mostOfAPage))
            offer(shown(link.text).simplified(), page->title(),
                  [&window = m_window, link] { window.navigator().follow(link); });
    if (m_deeds.empty())
        (new QTreeWidgetItem(m_found, {tr("Nothing has such a name")}))->setDisabled(true);
    else
        m_found->setCurrentItem(m_found->topLevelItem(0));
}

void Finder::offer(const QString& name, const QString& whence, std::function<void()> deed) {
    auto* item = new QTreeWidgetItem(m_found, {name, whence});
    item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
    item->setForeground(1, Ink(palette()).faint);
    m_deeds.push_back(std::move(deed));
}

void Finder::choose(QTreeWidgetItem* item) {
    if (!item || m_deeds.empty())
        return;
    // Once the focus is back where it was, as commands such as Copy act on that.
    QMetaObject::invokeMethod(&m_window, m_deeds[m_found->indexOfTopLevelItem(item)], Qt::QueuedConnection);
    accept();
}

void Finder::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (key == Qt::Key_Return || key == Qt::Key_Enter)
        return choose(m_found->currentItem());
    const int step = key == Qt::Key_Down       ? 1
                     : key == Qt::Key_Up       ? -1
                     : key == Qt::Key_PageDown ? 10
                     : key == Qt::Key_PageUp   ? -10
                                               : 0;
    if (step == 0)
        return QDialog::keyPressEvent(event);
    m_found->setCurrentItem(
        m_found->topLevelItem(std::clamp(m_found->currentIndex().row() + step, 0, m_found->topLevelItemCount() - 1)));
}

} // namespace ts::gui
