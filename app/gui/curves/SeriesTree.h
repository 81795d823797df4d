#pragma once

#include "app/gui/curves/OpenRuns.h"
#include "core/investigation/SeriesSelection.h"

#include <QTreeWidget>

namespace ts::gui {

/// The series of each run, with check boxes and last values. A series can be dragged to a plot.
class SeriesTree : public QTreeWidget {
    Q_OBJECT
public:
    SeriesTree(const OpenRuns& runs, const SeriesSelection& selection);

    /// Follows the runs and the selection. The items stay unless the names have changed.
    void refresh();
    void setFilter(const QString& text);
    QMimeData* mimeData(const QList<QTreeWidgetItem*>& items) const override;

signals:
    void ticked(const std::string& run, const std::string& name, bool ticked);

protected:
    void changeEvent(QEvent* event) override;

private:
    /// The run's key and the series' name.
    std::pair<std::string, std::string> seriesOf(const QTreeWidgetItem& item) const;
    void rebuild();

    const OpenRuns& m_runs;
    const SeriesSelection& m_selection;
    /// For each run, its key and then its series' names.
    std::vector<std::vector<std::string>> m_listed;
    QString m_filter;
};

} // namespace ts::gui
