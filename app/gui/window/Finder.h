#pragma once

#include <QDialog>
#include <QLineEdit>
#include <QTreeWidget>

#include <functional>
#include <vector>

namespace ts::gui {

class MainWindow;

/// Finds any tensor, series, kernel or command by parts of its name, and goes to it or runs it.
class Finder : public QDialog {
    Q_OBJECT

public:
    explicit Finder(MainWindow& window);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void search();
    void offer(const QString& name, const QString& whence, std::function<void()> deed);
    void choose(QTreeWidgetItem* item);

    MainWindow& m_window;
    QLineEdit* m_text = new QLineEdit;
    QTreeWidget* m_found = new QTreeWidget;
    std::vector<std::function<void()>> m_deeds;
};

} // namespace ts::gui
