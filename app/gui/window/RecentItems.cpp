#include "app/gui/window/RecentItems.h"

#include "app/gui/plots/Ink.h"

#include <QSettings>

#include <algorithm>
#include <filesystem>

namespace ts::gui {

QString RecentItem::label() const {
    QStringList names;
    const bool sameName =
        paths.size() == 2 && std::filesystem::path(paths[0]).filename() == std::filesystem::path(paths[1]).filename();
    for (const std::filesystem::path path : paths)
        names << shown((sameName ? path.parent_path().filename() / path.filename() : path.filename()).string());
    return names.join(QObject::tr(" vs "));
}

QString RecentItem::toolTip() const {
    QStringList lines;
    for (const std::string& path : paths)
        lines << shown(path);
    return plainToolTip(lines.join('\n'));
}

bool RecentItem::exists() const {
    std::error_code unreachable;
    return std::ranges::all_of(paths,
                               [&](const std::string& path) { return std::filesystem::exists(path, unreachable); });
}

// An item is stored as its percent-encoded paths with a space between, as a path need not be valid text.

std::vector<RecentItem> recentItems() {
    std::vector<RecentItem> items;
    for (const QString& stored : QSettings().value("recent").toStringList()) {
        RecentItem& item = items.emplace_back();
        for (const QString& path : stored.split(' '))
            item.paths.push_back(QByteArray::fromPercentEncoding(path.toLatin1()).toStdString());
    }
    return items;
}

void addRecentItem(const RecentItem& item) {
    std::vector<RecentItem> items = recentItems();
    // A pair takes the place of the single dump that it grew from, and of itself swapped.
    std::erase_if(items, [&](const RecentItem& old) {
        return std::ranges::all_of(old.paths,
                                   [&](const std::string& path) { return std::ranges::count(item.paths, path) > 0; });
    });
    items.insert(items.begin(), item);
    items.resize(std::min<std::size_t>(items.size(), 10));
    QStringList stored;
    for (const RecentItem& kept : items) {
        QStringList paths;
        for (const std::string& path : kept.paths)
            paths << QString::fromLatin1(QByteArray::fromStdString(path).toPercentEncoding("/"));
        stored << paths.join(' ');
    }
    QSettings().setValue("recent", stored);
}

} // namespace ts::gui
