#pragma once

#include "app/gui/compare/LiveComparison.h"

#include <QTreeView>

namespace ts::gui {

/// The rows as a tree of modules. A module that is folded shows, and stands for, its worst tensor.
class ModuleView : public QTreeView {
    Q_OBJECT

public:
    explicit ModuleView(const LiveComparison& live);

    /// Starts again, with all rows.
    void showRows();
    /// Lists only the rows that are marked, or all if there are no marks.
    void keepRows(std::vector<bool> kept);
    void showFigures();
    /// Unfolds the modules around a row, and makes it current.
    void reveal(std::size_t row);

signals:
    /// The user has moved to a row, or to a stored part of it, whose node is then given.
    void rowChosen(std::size_t row, std::optional<std::uint32_t> part);
    void rowActivated();

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    class Model;

    void choose(const QModelIndex& index);
    void unfoldTop();

    Model* m_model;
    bool m_quiet = false;
};

} // namespace ts::gui
