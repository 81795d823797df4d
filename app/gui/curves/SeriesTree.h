#pragma once

#include "app/gui/curves/OpenRuns.h"
#include "core/investigation/SeriesSelection.h"

#include <QTreeWidget>

namespace ts::gui {

/// The series of each run, or in a sweep the runs of each series, with check boxes and last values. A series can be
/// dragged to a plot.
class SeriesTree : public QTreeWidget {
    Q_OBJECT
public:
    SeriesTree(const OpenRuns& runs, const SeriesSelection& selection);

    /// Follows the runs and the selection. The items stay unless the names have changed.
    void refresh();
    void setFilter(const QString& text);
    QMimeData* mimeData(const QList<QTreeWidgetItem*>& items) const override;

signals:
    /// With the keys of the runs.
    void ticked(const std::vector<std::string>& runs, const std::string& name, bool ticked);
    /// The run of a sweep that the pointer is on.
    void hovered(std::optional<std::size_t> run);

protected:
    void changeEvent(QEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    struct Leaf {
        std::size_t run;
        /// Its place among the run's series.
        std::size_t series;
        std::string key;
        std::string name;

        bool operator==(const Leaf&) const = default;
    };
    using Branches = std::vector<std::vector<Leaf>>;

    Branches branches() const;
    /// Its own, or all that are beneath it.
    std::span<const Leaf> leavesOf(const QTreeWidgetItem& item) const;
    void rebuild();
    void showRun(QTreeWidgetItem& item, std::size_t run) const;

    const OpenRuns& m_runs;
    const SeriesSelection& m_selection;
    Branches m_branches;
    QString m_filter;
};

} // namespace ts::gui
