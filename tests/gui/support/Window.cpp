#include "tests/gui/support/Window.h"

#include "app/gui/shell/Theme.h"

#include <QApplication>
#include <QDialog>
#include <QHeaderView>
#include <QLineEdit>
#include <QMimeData>
#include <QSettings>
#include <QTabBar>
#include <QTest>

namespace ts::test {
namespace {

void sendMouse(QWidget& widget, QEvent::Type type, QPointF at, Qt::MouseButtons held, Qt::KeyboardModifiers modifiers) {
    QMouseEvent event(type, at, widget.mapToGlobal(at), type == QEvent::MouseMove ? Qt::NoButton : Qt::LeftButton, held,
                      modifiers);
    QApplication::sendEvent(&widget, &event);
}

} // namespace

Window::Window(BackendPtr backend) : m_backend(std::move(backend)) {
    QApplication::setOrganizationName("tensorscope");
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, m_folder.path(".settings").c_str());
    qputenv("XDG_CACHE_HOME", m_folder.path(".cache").c_str());
    gui::applyTheme("light");
    open();
}

void Window::open() {
    m_session = std::make_unique<gui::Session>(m_backend);
    m_window = std::make_unique<gui::MainWindow>(*m_session);
    m_window->resize(1366, 768);
    m_window->show();
    if (!QTest::qWaitForWindowActive(m_window.get()))
        throw std::runtime_error("the window did not become active");
    settle();
}

void Window::restart() {
    m_window->close();
    m_window.reset();
    open();
}

QString Window::column(const QString& table, std::string_view key) {
    const gui::TableModel& model = find<gui::TableView>(table).rows();
    QStringList cells;
    for (int line = 0; line < model.rowCount(); ++line)
        cells << model.index(line, model.columnOf(key).value()).data().toString();
    return cells.join(' ');
}

void Window::drop(const std::vector<std::string>& paths, std::optional<QPoint> at, bool wait) {
    QList<QUrl> urls;
    for (const std::string& path : paths)
        urls << QUrl::fromLocalFile(path.c_str());
    QMimeData data;
    data.setUrls(urls);
    const QPoint point = at.value_or(m_window->rect().bottomRight() - QPoint(99, 99));
    QDragEnterEvent enter(point, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(m_window.get(), &enter);
    QDropEvent release(point, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(m_window.get(), &release);
    if (wait)
        settle();
}

void Window::click(const QString& name) {
    auto& button = find<QAbstractButton>(name);
    click(button, QPointF(8, button.height() / 2.0));
}

void Window::click(QWidget& widget, QPointF at) {
    QTest::mouseClick(&widget, Qt::LeftButton, {}, at.toPoint());
    settle();
}

void Window::clickTab(const QString& tabBar, const QString& text) {
    auto& tabs = find<QTabBar>(tabBar);
    for (int tab = 0; tab < tabs.count(); ++tab)
        if (tabs.tabText(tab) == text)
            return click(tabs, tabs.tabRect(tab).center());
    throw std::runtime_error("no tab " + text.toStdString());
}

gui::TableView& Window::shownTable(const QString& name) {
    auto& view = find<gui::TableView>(name);
    if (name == "pairTable" && !view.isVisible())
        click("showTable");
    return view;
}

void Window::clickHeader(const QString& table, std::string_view key) {
    auto& view = shownTable(table);
    const int section = view.rows().columnOf(key).value();
    view.scrollTo(view.rows().index(0, section));
    const QHeaderView& header = *view.horizontalHeader();
    click(*header.viewport(), QPointF(header.sectionViewportPosition(section) + header.sectionSize(section) / 2.0, 5));
}

void Window::selectLine(const QString& table, int line) {
    auto& view = shownTable(table);
    view.scrollTo(view.rows().index(line, 0));
    click(*view.viewport(), view.visualRect(view.rows().index(line, 0)).center());
}

void Window::choose(const QString& comboBox, int index) {
    auto& box = find<QComboBox>(comboBox);
    box.setCurrentIndex(index);
    emit box.activated(index);
    settle();
}

void Window::type(const QString& lineEdit, const QString& text) {
    auto& edit = find<QLineEdit>(lineEdit);
    edit.setFocus();
    edit.selectAll();
    QTest::keyClick(&edit, Qt::Key_Delete);
    QTest::keyClicks(&edit, text);
    settle();
}

void Window::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
    QTest::keyClick(m_window->windowHandle(), key, modifiers);
    settle();
}

void Window::answer(const QString& text) {
    auto& dialog = find<QDialog>();
    auto* edit = dialog.findChild<QLineEdit*>();
    edit->setText(text);
    QTest::keyClick(edit, Qt::Key_Return);
    if (!dialog.isVisible()) {
        m_window->activateWindow();
        std::ignore = QTest::qWaitForWindowActive(m_window.get());
    }
    settle();
}

void Window::hover(QWidget& widget, QPointF at) {
    sendMouse(widget, QEvent::MouseMove, at, {}, {});
    settle();
}

void Window::drag(QWidget& widget, QPointF from, QPointF to, Qt::KeyboardModifiers modifiers) {
    widget.setFocus();
    sendMouse(widget, QEvent::MouseButtonPress, from, Qt::LeftButton, modifiers);
    sendMouse(widget, QEvent::MouseMove, (from + to) / 2, Qt::LeftButton, modifiers);
    sendMouse(widget, QEvent::MouseMove, to, Qt::LeftButton, modifiers);
    sendMouse(widget, QEvent::MouseButtonRelease, to, {}, modifiers);
    settle();
}

void Window::wheel(QWidget& widget, QPointF at, int notches) {
    QWheelEvent event(at, widget.mapToGlobal(at), {}, {0, 120 * notches}, {}, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&widget, &event);
    settle();
}

QColor colourAt(QWidget& widget, QPointF point) {
    return widget.grab().toImage().pixelColor(point.toPoint());
}

QString legendOf(const gui::Plot& plot) {
    QStringList texts;
    for (const gui::LegendEntry& entry : plot.legend())
        texts << entry.text;
    return texts.join(", ");
}

} // namespace ts::test
