#pragma once

#include <QString>

#include <string>
#include <vector>

namespace ts::gui {

/// One dump, or a baseline and a target, that was open.
struct RecentItem {
    std::vector<std::string> paths;

    QString label() const;
    QString toolTip() const;
    bool exists() const;
    bool operator==(const RecentItem&) const = default;
};

/// The ten newest, newest first.
std::vector<RecentItem> recentItems();
void addRecentItem(const RecentItem& item);

} // namespace ts::gui
