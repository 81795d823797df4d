#pragma once

#include <QTableView>

namespace ts::gui {

/// Lies over the first columns of a table and repeats them, so that they stay while the others scroll.
class FrozenColumns : public QTableView {
    Q_OBJECT
public:
    explicit FrozenColumns(QTableView& table);

    void setCount(int count);
    /// Takes on the table's widths and height.
    void follow();

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QTableView& m_table;
    int m_count = 0;
    bool m_following = false;
};

} // namespace ts::gui
