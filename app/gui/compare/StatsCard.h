#pragma once

#include "app/gui/plots/Plot.h"

namespace ts::gui {

/// A small table of statistics with a column for each channel. It is a Plot so that it dims, copies and saves like one.
class StatsCard : public Plot {
    Q_OBJECT

public:
    struct Entry {
        QString name;
        Pen pen;
        Stats stats;
    };

    StatsCard();
    void setEntries(std::vector<Entry> entries);
    const std::vector<Entry>& entries() const { return m_entries; }

    QRect area() const override;
    QString dataText() const override;
    QSize minimumSizeHint() const override;

protected:
    void paintData(QPainter& painter, const Ink& ink) override;

private:
    std::vector<Entry> m_entries;
};

} // namespace ts::gui
