#pragma once

#include "app/gui/plots/Plot.h"
#include "app/gui/shell/Controls.h"
#include "app/gui/shell/TableView.h"
#include "app/gui/window/MainWindow.h"
#include "core/cpu/CpuBackend.h"
#include "tests/support/Scratch.h"

namespace ts::test {

/// The real window, with settings of its own, driven by the events that a user would cause. Each action returns once
/// the window has finished the work that it started.
class Window {
public:
    explicit Window(BackendPtr backend = cpuBackend());

    gui::MainWindow& main() { return *m_window; }
    gui::Session& session() { return *m_session; }
    const Scratch& folder() const { return m_folder; }
    /// Closes the window and opens another with the same settings.
    void restart();
    void settle() { m_window->waitUntilIdle(); }

    /// The widget of this name, preferring one that is shown. Throws if there is none.
    template <class T> T& find(const QString& name = {}) {
        const QList<T*> found = m_window->findChildren<T*>(name);
        if (found.isEmpty())
            throw std::runtime_error("no widget " + name.toStdString());
        const auto visible = std::ranges::find_if(found, &QWidget::isVisible);
        return visible == found.end() ? *found.front() : **visible;
    }
    QString label(const QString& name) { return find<gui::ElidedLabel>(name).text(); }
    /// What a column of a table shows, with a space between the lines.
    QString column(const QString& table, std::string_view key);

    /// Without a point, the drop lands outside the zones of the roles.
    void drop(const std::vector<std::string>& paths, std::optional<QPoint> at = {}, bool wait = true);
    void click(const QString& name);
    void click(QWidget& widget, QPointF at);
    /// Clicks the tab with this text.
    void clickTab(const QString& tabBar, const QString& text);
    /// These two first bring up the Compare page's table, if that is the one and the tree is in its place.
    void clickHeader(const QString& table, std::string_view key);
    void selectLine(const QString& table, int line);
    void choose(const QString& comboBox, int index);
    void type(const QString& lineEdit, const QString& text);
    /// Goes to the widget with the focus, as shortcuts do.
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    /// Types into the open dialog and accepts it.
    void answer(const QString& text);
    void hover(QWidget& widget, QPointF at);
    void drag(QWidget& widget, QPointF from, QPointF to, Qt::KeyboardModifiers modifiers = {});
    void wheel(QWidget& widget, QPointF at, int notches);

private:
    void open();
    gui::TableView& shownTable(const QString& name);

    Scratch m_folder;
    BackendPtr m_backend;
    std::unique_ptr<gui::Session> m_session;
    std::unique_ptr<gui::MainWindow> m_window;
};

/// The colour that a widget shows at a point.
QColor colourAt(QWidget& widget, QPointF point);
/// The texts of a plot's legend, joined by commas.
QString legendOf(const gui::Plot& plot);

} // namespace ts::test
