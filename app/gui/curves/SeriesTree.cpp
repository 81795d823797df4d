#include "app/gui/curves/SeriesTree.h"

#include "app/gui/curves/FigureView.h"
#include "app/gui/shell/Controls.h"

#include <QEvent>
#include <QHeaderView>
#include <QMimeData>

namespace ts::gui {

SeriesTree::SeriesTree(const OpenRuns& runs, const SeriesSelection& selection) : m_runs(runs), m_selection(selection) {
    setHeaderLabels({tr("Series"), tr("Last")});
    headerItem()->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(0, QHeaderView::Stretch);
    header()->resizeSection(1, fontMetrics().horizontalAdvance("-8.888e-888") + 8);
    setFrameShape(NoFrame);
    setTextElideMode(Qt::ElideMiddle);
    setUniformRowHeights(true);
    setIndentation(fontMetrics().height());
    setDragDropMode(DragOnly);
    connect(this, &QTreeWidget::itemChanged, this, [this](const QTreeWidgetItem* item) {
        const auto [run, name] = seriesOf(*item);
        emit ticked(run, name, item->checkState(0) == Qt::Checked);
    });
}

std::pair<std::string, std::string> SeriesTree::seriesOf(const QTreeWidgetItem& item) const {
    const std::vector<std::string>& names = m_listed[indexOfTopLevelItem(item.parent())];
    return {names.front(), names[indexFromItem(&item).row() + 1]};
}

void SeriesTree::rebuild() {
    clear();
    for (const std::vector<std::string>& names : m_listed) {
        auto* run = new QTreeWidgetItem(this);
        run->setFlags(Qt::ItemIsEnabled);
        for (const std::string& name : std::span(names).subspan(1)) {
            auto* item = new QTreeWidgetItem(run, {shown(name)});
            item->setFlags(Qt::ItemIsEnabled | Qt::ItemIsSelectable | Qt::ItemIsUserCheckable | Qt::ItemIsDragEnabled);
            item->setToolTip(0, plainToolTip(shown(name)));
            item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
        }
        run->setExpanded(true);
    }
    setFilter(m_filter);
}

void SeriesTree::refresh() {
    const QSignalBlocker quiet(this);
    const std::vector<logs::Run>& runs = m_runs.runs();
    std::vector<std::vector<std::string>> listed;
    for (const logs::Run& run : runs) {
        listed.push_back({m_runs.keys()[listed.size()]});
        for (const logs::SeriesPtr& series : run.series)
            listed.back().push_back(series->name);
    }
    if (std::exchange(m_listed, listed) != listed)
        rebuild();
    const Ink ink(palette());
    QFont bold = font();
    bold.setBold(true);
    for (int run = 0; run < std::ssize(runs); ++run) {
        QTreeWidgetItem& heading = *topLevelItem(run);
        heading.setText(0, shown(runs[run].label));
        heading.setToolTip(0, plainToolTip(shown(m_runs.keys()[run])));
        heading.setFont(0, bold);
        heading.setForeground(0, curveColour(m_runs.colours()[run], ink));
        for (int index = 0; const logs::SeriesPtr& series : runs[run].series) {
            QTreeWidgetItem& item = *heading.child(index++);
            item.setCheckState(0, m_selection.isTicked(m_runs.keys()[run], series->name) ? Qt::Checked : Qt::Unchecked);
            item.setText(1,
                         logs::isMissing(series->values.back()) ? tr("missing") : shortNumber(series->values.back()));
            item.setForeground(1, series->hasNonFinite() ? ink.bad : ink.text);
        }
    }
}

void SeriesTree::setFilter(const QString& text) {
    const NameFilter matches(m_filter = text);
    for (int run = 0; run < topLevelItemCount(); ++run)
        for (int index = 0; index < topLevelItem(run)->childCount(); ++index)
            topLevelItem(run)->child(index)->setHidden(!matches(m_listed[run][index + 1]));
}

QMimeData* SeriesTree::mimeData(const QList<QTreeWidgetItem*>& items) const {
    const auto [run, name] = seriesOf(*items.front());
    auto* mime = new QMimeData;
    mime->setData(seriesMimeType, QByteArray::fromStdString(run + '\0' + name));
    return mime;
}

void SeriesTree::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        refresh();
    QTreeWidget::changeEvent(event);
}

} // namespace ts::gui
