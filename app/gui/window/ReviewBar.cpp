#include "app/gui/window/ReviewBar.h"

#include "app/gui/window/MainWindow.h"
#include "app/gui/window/OptionsDialog.h"

#include <QApplication>
#include <QTabBar>
#include <QTabWidget>

namespace ts::gui {
namespace {

/// For a menu, which would take & for a mnemonic and a tab for the start of the key.
QString asItem(const std::string& text) {
    return QString::fromStdString(text).simplified().left(110).replace('&', "&&");
}

QMenu* passingMenu(QWidget* parent, const QString& name) {
    auto* menu = new QMenu(parent);
    menu->setObjectName(name);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    return menu;
}

void popUp(QMenu* menu, QPoint at) {
    menu->popup(at);
    const QList<QAction*> actions = menu->actions();
    if (const auto first = std::ranges::find_if(actions, &QAction::isEnabled); first != actions.end())
        menu->setActiveAction(*first);
}

} // namespace

ReviewBar::ReviewBar(MainWindow& window) : m_window(window) {
    m_reviewed->setCheckable(true);
    m_back->setIconText("←");
    m_forward->setIconText("→");
    m_text->setMinimumWidth(1);
    m_text->setMaximumWidth(fontMetrics().height() * 14);
    QHBoxLayout* layout = row({m_text}, {8, 0, 6, 1});
    layout->setSpacing(2);
    setLayout(layout);
    for (const auto& [action, name, key] : std::initializer_list<std::tuple<QAction*, const char*, QKeyCombination>>{
             {m_options, "options", Qt::CTRL | Qt::Key_Comma},
             {m_note, "note", Qt::CTRL | Qt::Key_N},
             {m_reviewed, "reviewed", Qt::CTRL | Qt::Key_R},
             {m_list, "allNotes", Qt::CTRL | Qt::SHIFT | Qt::Key_N},
             {m_links, "links", Qt::CTRL | Qt::Key_L},
             {m_back, "back", Qt::ALT | Qt::Key_Left},
             {m_forward, "forward", Qt::ALT | Qt::Key_Right}}) {
        action->setShortcut(key);
        action->setToolTip(action->toolTip() + " (" + action->shortcut().toString(QKeySequence::NativeText) + ")");
        auto* button = new QToolButton;
        button->setObjectName(name);
        button->setAutoRaise(true);
        button->setDefaultAction(action);
        layout->addWidget(button);
    }
    connect(m_back, &QAction::triggered, this, [this] { m_window.navigator().retrace(-1); });
    connect(m_forward, &QAction::triggered, this, [this] { m_window.navigator().retrace(1); });
    connect(m_links, &QAction::triggered, this, [this] { showLinks(below(m_links)); });
    connect(m_options, &QAction::triggered, this,
            [this] { (new OptionsDialog(m_window.session(), m_window.currentPage().key(), &m_window))->open(); });
    connect(&window.session(), &Session::requestsChanged, this, &ReviewBar::showOptions);
    connect(m_list, &QAction::triggered, this, &ReviewBar::showNotes);
    connect(m_note, &QAction::triggered, this, &ReviewBar::askForNote);
    connect(m_reviewed, &QAction::triggered, this, &ReviewBar::setReviewed);
    connect(&window.navigator(), &Navigator::changed, this, &ReviewBar::refresh);
    connect(&window.session().notes(), &Notes::changed, this, &ReviewBar::refresh);
    connect(&window, &MainWindow::pageChanged, this, &ReviewBar::refresh);
    for (const Page* page : window.pages()) {
        // Queued, as a page says so in the middle of replacing its rows.
        connect(page, &Page::subjectChanged, this, &ReviewBar::refresh, Qt::QueuedConnection);
        connect(page, &Page::linkWanted, this, &ReviewBar::followFirstLink);
    }
}

QSize ReviewBar::sizeHint() const {
    QSize size = QWidget::sizeHint();
    if (const auto* tabs = qobject_cast<const QTabWidget*>(parentWidget()))
        size.setWidth(std::max(std::min(size.width(), tabs->width() - tabs->tabBar()->sizeHint().width()),
                               minimumSizeHint().width()));
    return size;
}

QPoint ReviewBar::below(const QAction* action) const {
    const QList<QToolButton*> buttons = findChildren<QToolButton*>();
    const QToolButton* button = *std::ranges::find(buttons, action, &QToolButton::defaultAction);
    return button->mapToGlobal(button->rect().bottomLeft());
}

void ReviewBar::refresh() {
    const Notes& notes = m_window.session().notes();
    const QString subject = m_window.currentPage().subject();
    const Note* note = notes.find(m_window.currentPage().key().toStdString(), subject.toStdString());
    m_back->setEnabled(m_window.navigator().canRetrace(-1));
    m_forward->setEnabled(m_window.navigator().canRetrace(1));
    m_note->setEnabled(!subject.isEmpty());
    m_reviewed->setEnabled(!subject.isEmpty());
    m_reviewed->setChecked(note && note->isReviewed);
    m_list->setEnabled(!notes.all().empty());
    m_text->setText(note ? QString::fromStdString(note->text) : QString(), &Ink::accent);
}

void ReviewBar::showLinks(QPoint at) {
    QMenu* menu = passingMenu(this, "linkMenu");
    for (const Link& link : m_window.currentPage().links())
        menu->addAction(asItem(link.whyNot.empty() ? link.text : link.text + ": " + link.whyNot), this,
                        [this, link] { m_window.navigator().follow(link); })
            ->setEnabled(link.whyNot.empty());
    menu->addSeparator();
    refresh();
    menu->addActions(editCommands());
    popUp(menu, at);
}

void ReviewBar::followFirstLink() {
    const std::vector<Link> links = m_window.currentPage().links();
    if (!links.empty() && links.front().whyNot.empty())
        return m_window.navigator().follow(links.front());
    const QWidget* focused = QApplication::focusWidget();
    showLinks(focused && focused->underMouse() ? QCursor::pos() : below(m_links));
}

void ReviewBar::showOptions() {
    QStringList lines{tr("Options (%1)").arg(m_options->shortcut().toString(QKeySequence::NativeText))};
    for (const ChangedOption& option : changedOptions(m_window.session().requests()))
        lines << shown(option.title + ": " + option.text).left(120);
    m_options->setIconText(lines.size() > 1 ? tr("Options: %1 set").arg(lines.size() - 1) : tr("Options…"));
    m_options->setToolTip(plainToolTip(lines.join('\n')));
}

Note ReviewBar::currentNote() const {
    const Place place = m_window.navigator().here();
    const std::string subject = m_window.currentPage().subject().toStdString();
    const Note* old = m_window.session().notes().find(place.page, subject);
    return {place, subject, old ? old->text : "", old && old->isReviewed};
}

void ReviewBar::askForNote() {
    const Note note = currentNote();
    askForText(&m_window, tr("Note"), tr("A note on %1:").arg(shown(note.subject)), QString::fromStdString(note.text),
               [this, note](const QString& text) {
                   m_window.session().notes().put({note.place, note.subject, text.toStdString(), note.isReviewed});
                   return QString();
               });
}

void ReviewBar::setReviewed(bool reviewed) {
    Note note = currentNote();
    note.isReviewed = reviewed;
    m_window.session().notes().put(note);
}

void ReviewBar::showNotes() {
    QMenu* menu = passingMenu(this, "noteMenu");
    for (const Note& note : m_window.session().notes().all())
        menu->addAction(
            asItem((note.isReviewed ? "✓ " : "") + note.subject + (note.text.empty() ? "" : ": " + note.text)), this,
            [this, place = note.place] { m_window.navigator().follow({{}, place}); });
    popUp(menu, below(m_list));
}

} // namespace ts::gui
