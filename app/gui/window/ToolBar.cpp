#include "app/gui/window/ToolBar.h"

#include "app/gui/window/Finder.h"
#include "app/gui/window/MainWindow.h"
#include "app/gui/window/OptionsDialog.h"
#include "app/gui/window/Reporting.h"

#include <QApplication>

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

ToolBar::ToolBar(MainWindow& window, QTabBar* tabs) : m_window(window) {
    setMovable(false);
    setContextMenuPolicy(Qt::PreventContextMenu); // which would offer to hide it, tabs and all
    m_reviewed->setCheckable(true);
    m_swap->setIconText(tr("Swap"));
    m_find->setIconText(tr("Find  Ctrl+K"));
    m_back->setIconText("←");
    m_forward->setIconText("→");
    m_report->setIconText(tr("Report"));
    m_text->setMinimumWidth(1);
    m_text->setSizePolicy(QSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred));
    auto* gap = new QWidget;
    gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    gap->setLayout(row({m_text}, {8, 0, 8, 0}));

    // What does not fit goes into a menu at the right end, so the tabs come early.
    add(m_open, "open", {});
    add(m_swap, "swap", Qt::CTRL | Qt::SHIFT | Qt::Key_X);
    addSeparator();
    addWidget(tabs);
    addSeparator();
    add(m_back, "back", Qt::ALT | Qt::Key_Left);
    add(m_forward, "forward", Qt::ALT | Qt::Key_Right);
    add(m_find, "find", Qt::CTRL | Qt::Key_K);
    add(m_links, "links", Qt::CTRL | Qt::Key_L);
    add(m_options, "options", Qt::CTRL | Qt::Key_Comma);
    addWidget(gap);
    add(m_note, "note", Qt::CTRL | Qt::Key_N);
    add(m_reviewed, "reviewed", Qt::CTRL | Qt::Key_R);
    add(m_list, "allNotes", Qt::CTRL | Qt::SHIFT | Qt::Key_N);
    addSeparator();
    add(m_add, "addToReport", Qt::CTRL | Qt::Key_D);
    add(m_report, "report", Qt::CTRL | Qt::Key_P);
    connectCommands();
}

void ToolBar::add(QAction* action, const char* name, QKeyCombination key) {
    if (key != QKeyCombination()) {
        action->setShortcut(key);
        action->setToolTip(action->toolTip() + " (" + action->shortcut().toString(QKeySequence::NativeText) + ")");
    }
    addAction(action);
    widgetForAction(action)->setObjectName(name);
    widgetForAction(action)->setFocusPolicy(Qt::TabFocus);
}

void ToolBar::connectCommands() {
    Session& session = m_window.session();
    connect(m_open, &QAction::triggered, this, [this] {
        QMenu* menu = passingMenu(this, "openMenu");
        menu->addAction(tr("A &folder…"), &m_window, &MainWindow::askForFolder);
        menu->addAction(tr("F&iles…"), &m_window, &MainWindow::askForFiles);
        menu->addAction(tr("The e&xample"), &m_window.session().sources(), &Sources::openExample);
        popUp(menu, below(m_open));
    });
    connect(m_swap, &QAction::triggered, &session.sources(), &Sources::swap);
    connect(m_find, &QAction::triggered, this, [this] { (new Finder(m_window))->show(); });
    connect(m_back, &QAction::triggered, this, [this] { m_window.navigator().retrace(-1); });
    connect(m_forward, &QAction::triggered, this, [this] { m_window.navigator().retrace(1); });
    connect(m_links, &QAction::triggered, this, [this] { showLinks(below(m_links)); });
    connect(m_options, &QAction::triggered, this,
            [this] { (new OptionsDialog(m_window.session(), m_window.currentPage().key(), &m_window))->open(); });
    connect(m_list, &QAction::triggered, this, &ToolBar::showNotes);
    connect(m_note, &QAction::triggered, this, &ToolBar::askForNote);
    connect(m_reviewed, &QAction::triggered, this, &ToolBar::setReviewed);
    connect(m_add, &QAction::triggered, this, &ToolBar::addToReport);
    connect(m_report, &QAction::triggered, this, [this] { previewReport(m_window); });
    connect(&session, &Session::requestsChanged, this, &ToolBar::showOptions);
    connect(&m_window.navigator(), &Navigator::changed, this, &ToolBar::refresh);
    connect(&session.notes(), &Notes::changed, this, &ToolBar::refresh);
    connect(&m_window, &MainWindow::pageChanged, this, &ToolBar::refresh);
    // Queued, as these are said in the middle of replacing a page's rows.
    connect(&session.sources(), &Sources::listChanged, this, &ToolBar::refresh, Qt::QueuedConnection);
    for (const Page* page : m_window.pages()) {
        connect(page, &Page::subjectChanged, this, &ToolBar::refresh, Qt::QueuedConnection);
        connect(page, &Page::inputChanged, this, &ToolBar::refresh, Qt::QueuedConnection);
        connect(page, &Page::linkWanted, this, &ToolBar::followFirstLink);
    }
}

QPoint ToolBar::below(QAction* action) const {
    const QWidget* button = widgetForAction(action)->isVisible() ? widgetForAction(action) : this;
    return button->mapToGlobal(button->rect().bottomLeft());
}

void ToolBar::refresh() {
    const Notes& notes = m_window.session().notes();
    const QString subject = m_window.currentPage().subject();
    const Note* note = notes.find(m_window.currentPage().key().toStdString(), subject.toStdString());
    m_back->setEnabled(m_window.navigator().canRetrace(-1));
    m_forward->setEnabled(m_window.navigator().canRetrace(1));
    m_note->setEnabled(!subject.isEmpty());
    m_reviewed->setEnabled(!subject.isEmpty());
    m_reviewed->setChecked(note && note->isReviewed);
    m_list->setEnabled(!notes.all().empty());
    m_add->setEnabled(m_window.currentPage().lack().isEmpty());
    for (QAction* action : {m_swap, m_links, m_report})
        action->setEnabled(!m_window.session().sources().all().empty());
    m_text->setText(note ? QString::fromStdString(note->text) : QString(), &Ink::accent);
}

void ToolBar::showLinks(QPoint at, QWidget* plot) {
    QMenu* menu = passingMenu(this, "linkMenu");
    for (const Link& link : m_window.currentPage().links())
        menu->addAction(asItem(link.whyNot.empty() ? link.text : link.text + ": " + link.whyNot), this,
                        [this, link] { m_window.navigator().follow(link); })
            ->setEnabled(link.whyNot.empty());
    menu->addSeparator();
    refresh();
    menu->addActions({m_note, m_reviewed, m_add});
    if (plot)
        menu->addAction(tr("&Save the plot…"), plot, [this, plot] { m_window.exporter().askAndSavePlot(*plot); });
    popUp(menu, at);
}

void ToolBar::followFirstLink() {
    const std::vector<Link> links = m_window.currentPage().links();
    if (!links.empty() && links.front().whyNot.empty())
        return m_window.navigator().follow(links.front());
    const QWidget* focused = QApplication::focusWidget();
    showLinks(focused && focused->underMouse() ? QCursor::pos() : below(m_links));
}

void ToolBar::showOptions() {
    QStringList lines{tr("Options (%1)").arg(m_options->shortcut().toString(QKeySequence::NativeText))};
    for (const ChangedOption& option : changedOptions(m_window.session().requests()))
        lines << shown(option.title + ": " + option.text).left(120);
    m_options->setIconText(lines.size() > 1 ? tr("Options: %1 set").arg(lines.size() - 1) : tr("Options…"));
    m_options->setToolTip(plainToolTip(lines.join('\n')));
}

Note ToolBar::currentNote() const {
    const Place place = m_window.navigator().here();
    const std::string subject = m_window.currentPage().subject().toStdString();
    const Note* old = m_window.session().notes().find(place.page, subject);
    return {place, subject, old ? old->text : "", old && old->isReviewed};
}

void ToolBar::askForNote() {
    const Note note = currentNote();
    askForText(&m_window, tr("Note"), tr("A note on %1:").arg(shown(note.subject)), QString::fromStdString(note.text),
               [this, note](const QString& text) {
                   m_window.session().notes().put({note.place, note.subject, text.toStdString(), note.isReviewed});
                   return QString();
               });
}

void ToolBar::setReviewed(bool reviewed) {
    Note note = currentNote();
    note.isReviewed = reviewed;
    m_window.session().notes().put(note);
}

void ToolBar::showNotes() {
    QMenu* menu = passingMenu(this, "noteMenu");
    for (const Note& note : m_window.session().notes().all())
        menu->addAction(
            asItem((note.isReviewed ? "✓ " : "") + note.subject + (note.text.empty() ? "" : ": " + note.text)), this,
            [this, place = note.place] { m_window.navigator().follow({{}, place}); });
    popUp(menu, below(m_list));
}

void ToolBar::addToReport() {
    Notes& notes = m_window.session().notes();
    ReportLayout layout = notes.layout();
    const ReportLayout::AddedView view{m_window.navigator().here(), m_window.currentPage().caption().toStdString()};
    if (std::ranges::count(layout.views, view) > 0)
        return emit m_window.session().said(tr("The report has this view already"));
    layout.views.push_back(view);
    notes.setLayout(std::move(layout));
    emit m_window.session().said(tr("Added to the report: %1").arg(shown(view.caption)));
}

} // namespace ts::gui
