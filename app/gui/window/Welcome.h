#pragma once

#include "app/gui/window/RecentItems.h"

#include <QVBoxLayout>
#include <QWidget>

namespace ts::gui {

/// The empty window: one drop zone that says what to drop.
class Welcome : public QWidget {
    Q_OBJECT

public:
    Welcome();

signals:
    void filesWanted();
    void folderWanted();
    void exampleWanted();
    void recentWanted(const ts::gui::RecentItem& item);

protected:
    void showEvent(QShowEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    QVBoxLayout* m_column = new QVBoxLayout(this);
    QWidget* m_recent = nullptr;
};

} // namespace ts::gui
