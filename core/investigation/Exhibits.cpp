#include "core/investigation/Exhibits.h"

#include "core/base/Text.h"

#include <algorithm>
#include <set>

namespace ts {

std::vector<Exhibit> exhibitsOf(const Investigation& investigation) {
    std::vector<Exhibit> exhibits;
    std::set<std::string> taken;
    const auto add = [&](const std::string& wanted, const Place& place, std::string_view text) {
        std::string title = wanted;
        for (int number = 2; !taken.insert(title).second; ++number)
            title = wanted + " (" + std::to_string(number) + ")";
        exhibits.push_back({title, place, std::string(text)});
    };
    for (const Note& note : investigation.notes)
        if (!trimmed(note.text).empty())
            add("Note on " + note.subject, note.place, trimmed(note.text));
    for (const ReportLayout::AddedView& view : investigation.report.views)
        add("Added: " + view.caption, view.place, {});
    return exhibits;
}

std::optional<ReportLayout> withoutAddedView(ReportLayout layout, const std::string& title) {
    std::vector<Exhibit> before = exhibitsOf({.report = layout});
    const auto found = std::ranges::find(before, title, &Exhibit::title);
    if (found == before.end())
        return std::nullopt;
    layout.views.erase(layout.views.begin() + (found - before.begin()));
    before.erase(found);
    // Its namesakes get other numbers, and must keep their places.
    const std::vector<Exhibit> after = exhibitsOf({.report = layout});
    for (std::vector<std::string>* titles : {&layout.order, &layout.dropped}) {
        std::erase(*titles, title);
        for (std::string& each : *titles)
            if (const auto old = std::ranges::find(before, each, &Exhibit::title); old != before.end())
                each = after[old - before.begin()].title;
    }
    return layout;
}

} // namespace ts
