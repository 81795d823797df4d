#include "app/gui/compare/ModuleView.h"

#include "app/gui/plots/Ink.h"

#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>

namespace ts::gui {

namespace {

constexpr int wordRole = Qt::AccessibleDescriptionRole;

/// Writes a row's word, such as "inherited", at the right of its name if there is room: the name comes first.
class NameDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& given, const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, given, index);
        QStyleOptionViewItem option = given;
        initStyleOption(&option, index);
        const QString word = index.data(wordRole).toString();
        if (option.fontMetrics.horizontalAdvance(option.text + word) + option.fontMetrics.height() >
            option.rect.width())
            return;
        const Ink ink(given.palette);
        const QColor colour = option.palette.color(QPalette::Text);
        painter->setFont(option.font);
        painter->setPen(option.state & QStyle::State_Selected ? option.palette.color(QPalette::HighlightedText)
                        : colour == ink.text                  ? ink.faint
                                                              : colour);
        painter->drawText(option.rect, Qt::AlignRight | Qt::AlignVCenter, word);
    }
};

} // namespace

class ModuleView::Model : public QAbstractItemModel {
public:
    static constexpr std::uint32_t none = ModuleTree::none;

    Model(const LiveComparison& live, QWidget* view) : QAbstractItemModel(view), m_live(live), m_view(view) {}

    const ModuleTree& tree() const { return m_anatomy->tree; }
    const std::vector<bool>& kept() const { return m_kept; }
    void setOpen(const QModelIndex& index, bool isOpen) { m_open[index.internalId()] = isOpen; }
    void findWorst() { m_worst = tree().worstRows(m_live.roster(), m_kept); }

    void restart(std::vector<bool> kept) {
        beginResetModel();
        m_anatomy = m_live.anatomy();
        m_kept = std::move(kept);
        findWorst();
        const std::vector<ModuleTree::Node>& nodes = tree().nodes;
        m_open.assign(nodes.size(), false);
        m_places.assign(nodes.size(), -1);
        m_children.clear();
        for (std::uint32_t node = 1; node < nodes.size(); ++node) {
            if (m_worst[nodes[node].part ? nodes[node].parent : node] == none)
                continue;
            std::vector<std::uint32_t>& siblings = m_children[nodes[node].parent];
            m_places[node] = static_cast<int>(siblings.size());
            siblings.push_back(node);
        }
        endResetModel();
    }

    QModelIndex indexOf(std::uint32_t node) const {
        return m_places[node] < 0 ? QModelIndex() : createIndex(m_places[node], 0, node);
    }

    /// The row that a node shows; `none` for an open module that has no output.
    std::uint32_t shownRow(std::uint32_t node) const { return m_open[node] ? tree().nodes[node].row : m_worst[node]; }
    std::uint32_t chosenRow(std::uint32_t node) const {
        return tree().nodes[node].part  ? tree().nodes[tree().nodes[node].parent].row
               : shownRow(node) != none ? shownRow(node)
                                        : m_worst[node];
    }

    QModelIndex index(int row, int column, const QModelIndex& parent) const override {
        return hasIndex(row, column, parent) ? createIndex(row, column, m_children.at(parent.internalId())[row])
                                             : QModelIndex();
    }
    QModelIndex parent(const QModelIndex& index) const override {
        return index.isValid() ? indexOf(tree().nodes[index.internalId()].parent) : QModelIndex();
    }
    int columnCount(const QModelIndex&) const override { return 2; }
    int rowCount(const QModelIndex& parent) const override {
        const auto found = m_children.find(parent.internalId());
        return parent.column() > 0 || found == m_children.end() ? 0 : static_cast<int>(found->second.size());
    }

    QVariant headerData(int section, Qt::Orientation, int role) const override {
        if (role == Qt::TextAlignmentRole)
            return alignmentOf(section);
        const QString title = section == 0 ? tr("Module") : m_live.isAlone() ? tr("Max |x|") : tr("Error");
        return role == Qt::DisplayRole ? title : QVariant();
    }

    QVariant data(const QModelIndex& index, int role) const override {
        if (!index.isValid() || m_anatomy != m_live.anatomy())
            return {};
        const ModuleTree::Node& node = tree().nodes[index.internalId()];
        const std::uint32_t row = shownRow(index.internalId());
        const Roster roster = m_live.roster();
        const Cell word = row == none              ? Cell()
                          : row == m_live.origin() ? Cell(std::string("origin")).toned(Tone::Bad)
                                                   : roster.word(row);
        switch (role) {
        case Qt::DisplayRole:
            if (index.column() == 1)
                return node.part     ? tr("part")
                       : row == none ? QString()
                                     : shown(roster.figureText(row, roster.leadingMeasure()));
            return (!node.part || m_live.isAlone() ? ""
                    : node.side == Side::Baseline  ? "B: "
                                                   : "T: ") +
                   shown(node.label);
        case wordRole: return node.part ? shown(node.part->dtypeName()) : shown(exactText(word));
        case Qt::ToolTipRole:
            return row == none ? QString()
                               : plainToolTip((row == node.row ? QString() : tr("Its worst tensor is ")) +
                                              shown(roster.rows()[row].label() + ": " + exactText(word)));
        case Qt::TextAlignmentRole: return alignmentOf(index.column());
        case Qt::ForegroundRole: return Ink(m_view->palette()).*penOf(word.tone);
        case Qt::FontRole: {
            QFont font = m_view->font();
            font.setBold(row != none && row == m_live.origin());
            return font;
        }
        default: return {};
        }
    }

private:
    static int alignmentOf(int column) {
        return static_cast<int>(Qt::AlignVCenter | (column == 1 ? Qt::AlignRight : Qt::AlignLeft));
    }

    const LiveComparison& m_live;
    QWidget* m_view;
    AnatomyPtr m_anatomy = m_live.anatomy();
    std::vector<bool> m_kept;
    std::vector<std::uint32_t> m_worst;
    std::vector<bool> m_open;
    /// Of the nodes that are listed: each one's place among its siblings, and their children.
    std::vector<int> m_places;
    std::unordered_map<quintptr, std::vector<std::uint32_t>> m_children;
};

ModuleView::ModuleView(const LiveComparison& live) : m_model(new Model(live, this)) {
    setObjectName("moduleTree");
    setAccessibleName(tr("Modules"));
    setModel(m_model);
    setFrameShape(NoFrame);
    setUniformRowHeights(true);
    setAllColumnsShowFocus(true);
    setItemDelegateForColumn(0, new NameDelegate(this));
    setTextElideMode(Qt::ElideMiddle);
    setIndentation(fontMetrics().height() * 3 / 4);
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(0, QHeaderView::Stretch);
    header()->resizeSection(1, fontMetrics().horizontalAdvance("0.00888%") + 10);
    for (const auto signal : {&QTreeView::expanded, &QTreeView::collapsed})
        connect(this, signal, this, [this](const QModelIndex& index) {
            m_model->setOpen(index, isExpanded(index));
            if (index == currentIndex().siblingAtColumn(0))
                choose(index);
        });
    connect(this, &QAbstractItemView::activated, this, [this](const QModelIndex& index) {
        if (!m_model->hasChildren(index.siblingAtColumn(0)))
            emit rowActivated();
    });
}

void ModuleView::showRows() {
    const QScopedValueRollback quiet(m_quiet, true);
    m_model->restart({});
    unfoldTop();
}

void ModuleView::keepRows(std::vector<bool> kept) {
    if (kept == m_model->kept())
        return;
    const QScopedValueRollback quiet(m_quiet, true);
    m_model->restart(std::move(kept));
    unfoldTop();
}

void ModuleView::unfoldTop() {
    // Level by level, for as long as the list stays short enough to be looked through.
    const int mostLines = m_model->kept().empty() ? 100 : 300;
    std::vector<QModelIndex> level{{}};
    int lines = m_model->rowCount({});
    while (!level.empty() && lines <= mostLines) {
        std::vector<QModelIndex> next;
        for (const QModelIndex& parent : level) {
            for (int at = 0; at < m_model->rowCount(parent); ++at) {
                const QModelIndex child = m_model->index(at, 0, parent);
                if (m_model->hasChildren(child) &&
                    !m_model->tree().nodes[m_model->index(0, 0, child).internalId()].part)
                    lines += m_model->rowCount(next.emplace_back(child));
            }
        }
        for (const QModelIndex& index : lines <= mostLines ? std::span(next) : std::span<QModelIndex>()) {
            expand(index);
            m_model->setOpen(index, true);
        }
        level = std::move(next);
    }
}

void ModuleView::showFigures() {
    m_model->findWorst();
    viewport()->update();
}

void ModuleView::reveal(std::size_t row) {
    const QScopedValueRollback quiet(m_quiet, true);
    const std::uint32_t node = m_model->tree().nodeOfRow[row];
    const QModelIndex index = m_model->indexOf(node);
    for (QModelIndex above = m_model->chosenRow(node) == row ? index.parent() : index; above.isValid();
         above = above.parent()) {
        expand(above);
        m_model->setOpen(above, true);
    }
    const bool isInView = viewport()->rect().contains(visualRect(index).center());
    setCurrentIndex(index);
    scrollTo(index, isInView ? EnsureVisible : PositionAtCenter);
}

void ModuleView::choose(const QModelIndex& index) {
    const auto node = static_cast<std::uint32_t>(index.internalId());
    if (!m_quiet && index.isValid())
        emit rowChosen(m_model->chosenRow(node), m_model->tree().nodes[node].part ? std::optional(node) : std::nullopt);
}

void ModuleView::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTreeView::currentChanged(current, previous);
    if (previous.isValid()) // or else it is only taking the focus
        choose(current);
}

void ModuleView::mousePressEvent(QMouseEvent* event) {
    const bool hadNone = !selectionModel()->hasSelection();
    QTreeView::mousePressEvent(event);
    if (hadNone && selectionModel()->hasSelection())
        choose(currentIndex());
}

} // namespace ts::gui
