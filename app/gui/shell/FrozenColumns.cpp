#include "app/gui/shell/FrozenColumns.h"

#include "app/gui/plots/Ink.h"

#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>

namespace ts::gui {

FrozenColumns::FrozenColumns(QTableView& table) : QTableView(&table), m_table(table) {
    setModel(table.model());
    setSelectionModel(table.selectionModel());
    setItemDelegate(table.itemDelegate());
    setFocusPolicy(Qt::NoFocus);
    setAutoScroll(false);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setContextMenuPolicy(Qt::NoContextMenu); // the table's own serves
    QHeaderView* header = horizontalHeader();
    header->setSortIndicatorShown(true);
    header->setSectionsClickable(true);

    const QHeaderView* original = table.horizontalHeader();
    connect(header, &QHeaderView::sortIndicatorChanged, original, &QHeaderView::setSortIndicator);
    connect(original, &QHeaderView::sortIndicatorChanged, header, &QHeaderView::setSortIndicator);
    connect(original, &QHeaderView::sectionResized, this, &FrozenColumns::follow);
    connect(header, &QHeaderView::sectionResized, this, [this](int column, int, int width) {
        if (!m_following && column < m_count && width > 0)
            m_table.setColumnWidth(column, width);
    });
    connect(verticalScrollBar(), &QScrollBar::valueChanged, table.verticalScrollBar(), &QScrollBar::setValue);
    connect(table.verticalScrollBar(), &QScrollBar::valueChanged, verticalScrollBar(), &QScrollBar::setValue);
    connect(verticalScrollBar(), &QScrollBar::rangeChanged, this,
            [this] { verticalScrollBar()->setValue(m_table.verticalScrollBar()->value()); });
    connect(this, &QAbstractItemView::pressed, &table, qOverload<>(&QWidget::setFocus));
    connect(this, &QAbstractItemView::activated, &table, &QAbstractItemView::activated);
}

void FrozenColumns::setCount(int count) {
    m_count = count;
    horizontalHeader()->setSortIndicator(m_table.horizontalHeader()->sortIndicatorSection(),
                                         m_table.horizontalHeader()->sortIndicatorOrder());
    follow();
}

void FrozenColumns::follow() {
    const QScopedValueRollback following(m_following, true);
    int width = 0;
    for (int column = 0; column < model()->columnCount(); ++column) {
        setColumnHidden(column, column >= m_count || m_table.isColumnHidden(column));
        if (!isColumnHidden(column))
            setColumnWidth(column, m_table.columnWidth(column));
        width += columnWidth(column);
    }
    horizontalHeader()->setFixedHeight(m_table.horizontalHeader()->height());
    setGeometry(0, 0, width, m_table.viewport()->geometry().bottom() + 1);
    setVisible(width > 0 && width < m_table.width() * 3 / 4 &&
               model()->rowCount() > 0); // or nothing else could be seen
}

void FrozenColumns::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    QPainter(viewport()).fillRect(QRect(viewport()->width() - 1, 0, 1, viewport()->height()), Ink(palette()).grid);
}

} // namespace ts::gui
