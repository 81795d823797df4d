#include "app/gui/curves/SeriesTree.h"

#include "app/gui/curveplots/RunLook.h"
#include "app/gui/curves/FigureView.h"
#include "app/gui/shell/Controls.h"

#include <QHeaderView>
#include <QMimeData>
#include <QMouseEvent>

namespace ts::gui {

SeriesTree::SeriesTree(const OpenRuns& runs, const SeriesSelection& selection) : m_runs(runs), m_selection(selection) {
    setHeaderLabels({tr("Series"), tr("Last")});
    headerItem()->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(0, QHeaderView::Stretch);
    header()->resizeSection(1, fontMetrics().horizontalAdvance("-8.888e-08") + 8);
    setFrameShape(NoFrame);
    setTextElideMode(Qt::ElideMiddle);
    setUniformRowHeights(true);
    setIndentation(fontMetrics().height());
    setDragDropMode(DragOnly);
    setMouseTracking(true);
    setIconSize({fontMetrics().height() * 2, fontMetrics().height()});
    connect(this, &QTreeWidget::itemChanged, this, [this](const QTreeWidgetItem* item) {
        std::vector<std::string> keys;
        std::ranges::transform(leavesOf(*item), std::back_inserter(keys), &Leaf::key);
        emit ticked(keys, std::string(leavesOf(*item).front().name), item->checkState(0) == Qt::Checked);
    });
}

SeriesTree::Branches SeriesTree::branches() const {
    Branches made;
    std::map<std::string_view, std::size_t> byName;
    for (std::size_t run = 0; run < m_runs.runs().size(); ++run) {
        for (std::size_t at = 0; const logs::SeriesPtr& series : m_runs.runs()[run].series) {
            const std::size_t branch =
                m_runs.isSweep() ? byName.try_emplace(series->name, byName.size()).first->second : run;
            made.resize(std::max(made.size(), branch + 1));
            made[branch].push_back({run, at++, m_runs.keys()[run], series->name});
        }
    }
    return made;
}

std::span<const SeriesTree::Leaf> SeriesTree::leavesOf(const QTreeWidgetItem& item) const {
    const QModelIndex index = indexFromItem(&item);
    return item.parent() ? std::span(m_branches[index.parent().row()]).subspan(index.row(), 1)
                         : std::span(m_branches[index.row()]);
}

void SeriesTree::rebuild() {
    constexpr Qt::ItemFlags ofSeries =
        Qt::ItemIsEnabled | Qt::ItemIsSelectable | Qt::ItemIsUserCheckable | Qt::ItemIsDragEnabled;
    const auto showName = [](QTreeWidgetItem& item, const Leaf& leaf) {
        item.setText(0, shown(leaf.name));
        item.setToolTip(0, plainToolTip(shown(leaf.name)));
    };
    QFont bold = font();
    bold.setBold(true);
    clear();
    for (const std::vector<Leaf>& leaves : m_branches) {
        auto* heading = new QTreeWidgetItem(this);
        heading->setFlags(m_runs.isSweep() ? ofSeries : Qt::ItemIsEnabled);
        heading->setFont(0, bold);
        heading->setFirstColumnSpanned(true);
        for (const Leaf& leaf : leaves) {
            auto* item = new QTreeWidgetItem(heading);
            item->setFlags(ofSeries);
            item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
            showName(m_runs.isSweep() ? *heading : *item, leaf);
        }
        heading->setExpanded(!m_runs.isSweep() || topLevelItemCount() == 1);
    }
    setFilter(m_filter);
}

void SeriesTree::showRun(QTreeWidgetItem& item, std::size_t run) const {
    item.setText(0, shown(m_runs.shortLabels().labels[run]));
    item.setToolTip(0, plainToolTip(shown(m_runs.keys()[run])));
}

void SeriesTree::refresh() {
    const QSignalBlocker quiet(this);
    if (const Branches now = branches(); std::exchange(m_branches, now) != now)
        rebuild();
    const Ink ink(palette());
    std::vector<QIcon> samples;
    for (const std::size_t place : m_runs.colours()) {
        QPixmap sample(iconSize() * devicePixelRatio());
        sample.setDevicePixelRatio(devicePixelRatio());
        sample.fill(Qt::transparent);
        QPainter painter(&sample);
        drawDashes(painter, curveDashes(m_runs.isSweep() ? place : 0), {QPoint(), iconSize()}, curveColour(place, ink));
        painter.end();
        samples.emplace_back(sample);
    }
    for (int branch = 0; branch < std::ssize(m_branches); ++branch) {
        QTreeWidgetItem& heading = *topLevelItem(branch);
        int ticks = 0;
        for (int index = 0; const Leaf& leaf : m_branches[branch]) {
            QTreeWidgetItem& item = *heading.child(index++);
            if (QTreeWidgetItem& ofRun = m_runs.isSweep() ? item : heading; m_runs.isSweep() || index == 1) {
                showRun(ofRun, leaf.run);
                ofRun.setIcon(0, samples[leaf.run]);
            }
            const logs::Series& series = *m_runs.runs()[leaf.run].series[leaf.series];
            const bool isTicked = m_selection.isTicked(leaf.key, leaf.name);
            ticks += isTicked ? 1 : 0;
            item.setCheckState(0, isTicked ? Qt::Checked : Qt::Unchecked);
            item.setText(1, logs::isMissing(series.values.back()) ? tr("missing") : evenNumber(series.values.back()));
            item.setForeground(1, series.hasNonFinite() ? ink.bad : ink.text);
        }
        if (m_runs.isSweep())
            heading.setCheckState(0, ticks == 0                      ? Qt::Unchecked
                                     : ticks == heading.childCount() ? Qt::Checked
                                                                     : Qt::PartiallyChecked);
    }
}

void SeriesTree::setFilter(const QString& text) {
    const NameFilter matches(m_filter = text);
    for (int branch = 0; branch < topLevelItemCount(); ++branch) {
        bool hasAny = false;
        for (int index = 0; const Leaf& leaf : m_branches[branch]) {
            const bool passes =
                matches(leaf.name) || (m_runs.isSweep() && matches(m_runs.shortLabels().labels[leaf.run]));
            topLevelItem(branch)->child(index++)->setHidden(!passes);
            hasAny = hasAny || passes;
        }
        topLevelItem(branch)->setHidden(m_runs.isSweep() && !hasAny);
    }
}

QMimeData* SeriesTree::mimeData(const QList<QTreeWidgetItem*>& items) const {
    QByteArrayList parts;
    for (const Leaf& leaf : leavesOf(*items.front()))
        parts << QByteArray::fromStdString(leaf.key).toHex();
    parts << QByteArray::fromStdString(leavesOf(*items.front()).front().name).toHex();
    auto* mime = new QMimeData;
    mime->setData(seriesMimeType, parts.join(' '));
    return mime;
}

void SeriesTree::mouseMoveEvent(QMouseEvent* event) {
    const QTreeWidgetItem* item = itemAt(event->pos());
    emit hovered(item && item->parent() && m_runs.isSweep() ? std::optional(leavesOf(*item).front().run)
                                                            : std::nullopt);
    QTreeWidget::mouseMoveEvent(event);
}

void SeriesTree::leaveEvent(QEvent* event) {
    emit hovered({});
    QTreeWidget::leaveEvent(event);
}

void SeriesTree::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        refresh();
    QTreeWidget::changeEvent(event);
}

} // namespace ts::gui
