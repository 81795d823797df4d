#pragma once

#include "app/gui/plots/TextCard.h"

namespace ts::gui {

/// The statistics of each channel.
class StatsCard : public TextCard {
    Q_OBJECT
public:
    struct Entry {
        QString name;
        Pen pen;
        Stats stats;
    };

    StatsCard() : TextCard(3) {}

    void setEntries(std::vector<Entry> entries);
    const std::vector<Entry>& entries() const { return m_entries; }

private:
    std::vector<Entry> m_entries;
};

} // namespace ts::gui
