#pragma once

#include "app/gui/shell/Controls.h"
#include "app/gui/tensorplots/Findings.h"

#include <QButtonGroup>

namespace ts::gui {

/// The name filter, the choice of worker, and the counts, each of which is a filter too.
class RowFilters : public QWidget {
    Q_OBJECT
public:
    RowFilters();

    void setFindings(const FindingsPtr& findings);
    std::optional<std::size_t> worker() const;
    /// It owns what it looks at, and may be called on any thread.
    std::function<bool(std::size_t row)> filter() const;
    /// Clears the filters that hide a row.
    void reveal(std::size_t row);
    void showOnlyAbnormal(bool only);
    void focusName();
    void showListed(Index count);

signals:
    void changed();

private:
    void showCounts();

    FindingsPtr m_findings;
    QLineEdit* m_name = filterBox("accuracyFilter", tr("Filter by op or tensor: text or wildcard"));
    QComboBox* m_worker;
    ElidedLabel* m_listed = new ElidedLabel("accuracyCount");
    QButtonGroup m_classes;
};

} // namespace ts::gui
