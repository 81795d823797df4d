#include "core/logs/Output.h"

#include "core/base/Text.h"
#include "core/tables/TextTable.h"
#include "core/text/Unicode.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ts::logs {
namespace {

std::string valueText(double value) {
    return displayText(value, Look::Value);
}

std::string eventName(Event::Kind kind, bool isDropped) {
    return (isDropped ? "dropped " : "") + std::string(keyOf(kind));
}

std::string eventsText(const Series& series) {
    std::vector<std::string> parts;
    for (const auto& [kind, isDropped] :
         {std::pair(Event::Kind::Spike, false), {Event::Kind::Spike, true}, {Event::Kind::Restart, false}})
        if (const Index count = eventCount(series, kind, isDropped); count > 0)
            parts.push_back(counted(count, eventName(kind, isDropped)));
    const Index missing = series.nonFinite > 0 ? std::ranges::count_if(series.values, isMissing) : 0;
    if (series.nonFinite > missing)
        parts.push_back(grouped(series.nonFinite - missing) + " non-finite");
    if (missing > 0)
        parts.push_back(grouped(missing) + " missing");
    if (eventCount(series, Event::Kind::NonFinite, true) > 0)
        parts.emplace_back("dropped non-finite");
    if (eventCount(series, Event::Kind::Zero, true) > 0)
        parts.emplace_back("dropped zeros");
    if (eventCount(series, Event::Kind::Zero) > 0)
        parts.emplace_back("stays at 0");
    return join(parts, ", ");
}

/// The series of all runs, and their points, end to end.
struct Listing {
    struct Entry {
        std::string run;
        SeriesPtr series;
        std::size_t firstPoint;
        std::vector<double> smoothed;
    };

    Listing(const std::vector<Run>& runs, std::optional<double> smoothing) {
        for (const Run& run : runs) {
            for (const SeriesPtr& series : run.series) {
                entries.push_back({run.label, series, points,
                                   smoothing ? smoothed(series->values, *smoothing) : std::vector<double>()});
                points += series->size();
            }
        }
    }

    std::vector<Entry> entries;
    std::size_t points = 0;
};

/// The points of several writers are not in the order in which they came.
std::vector<std::size_t> lastWritten(const Series& series, std::size_t count) {
    std::vector<std::size_t> points = allRows(count > 0 ? series.size() : 0);
    if (!std::ranges::is_sorted(series.rows))
        std::ranges::stable_sort(points, {}, [&series](std::size_t point) { return series.rows[point]; });
    points.erase(points.begin(), points.end() - static_cast<Index>(std::min(count, points.size())));
    return points;
}

} // namespace

Cell placeCell(double place) {
    return std::isnan(place)                                      ? Cell()
           : place == std::floor(place) && std::abs(place) < 1e18 ? Cell(static_cast<Index>(place))
                                                                  : Cell(place);
}

Index eventCount(const Series& series, Event::Kind kind, bool isDropped) {
    return std::ranges::count_if(series.events, [&](const Event& event) {
        return event.kind == kind && event.dropped.has_value() == isDropped;
    });
}

std::string detailsOf(const Event& event) {
    const std::string length = ", for " + counted(event.count, "point");
    switch (event.kind) {
    case Event::Kind::Restart: return counted(event.count, "point") + " dropped";
    case Event::Kind::Spike: return "to " + valueText(event.value) + " from " + valueText(event.median) + length;
    case Event::Kind::Zero: return "to exactly 0 from " + valueText(event.median) + length;
    case Event::Kind::NonFinite: break;
    }
    return isMissing(event.value) ? "values are missing, which is how some writers save NaN"
                                  : "the first " + valueText(event.value);
}

std::vector<Occurrence> occurrencesOf(const std::vector<Run>& runs, const Tolerance& tolerance) {
    std::vector<Occurrence> all;
    for (std::size_t run = 0; run < runs.size(); ++run)
        for (const SeriesPtr& series : runs[run].series)
            for (const Event& event : series->events)
                all.push_back(
                    {run, series, event.point, event.x, event.kind, detailsOf(event), event.value, event.dropped});
    for (const Divergence& divergence :
         runs.size() == 2 ? divergenceOf(runs[0], runs[1], tolerance) : std::vector<Divergence>())
        if (const auto& parting = divergence.parting)
            all.push_back({0,
                           runs[0].find(divergence.series),
                           parting->point,
                           parting->x,
                           {},
                           valueText(parting->a) + " against " + valueText(parting->b)});
    std::ranges::stable_sort(all, {}, &Occurrence::x);
    return all;
}

Table seriesTable(const std::vector<Run>& runs) {
    const auto listing = std::make_shared<const Listing>(runs, std::nullopt);
    Table table{.name = "Series", .rows = allRows(listing->entries.size()), .frozenColumns = 2};
    table.columns.push_back({"run",
                             "Run",
                             {},
                             Look::Text,
                             [listing](std::size_t row) { return listing->entries[row].run; },
                             runs.size() > 1});
    const auto add = [&](const char* key, const char* title, Look look, auto make) {
        table.columns.push_back(
            {key,
             title,
             {},
             look,
             [listing, make](std::size_t row) -> Cell { return make(*listing->entries[row].series); },
             true});
    };
    const auto valueAt = [](const Series& series, std::optional<std::size_t> point) {
        return point ? std::optional(series.values[*point]) : std::nullopt;
    };
    add("series", "Series", Look::Text, [](const Series& series) { return series.name; });
    add("axis", "Axis", Look::Text, [](const Series& series) { return keyOf(series.axis); });
    add("last_x", "Up to", Look::Value, [](const Series& series) { return placeCell(series.x(series.size() - 1)); });
    add("count", "Count", Look::Count, [](const Series& series) { return std::ssize(series.values); });
    add("first", "First", Look::Value, [](const Series& series) { return series.values.front(); });
    add("last", "Last", Look::Value, [](const Series& series) { return series.values.back(); });
    add("min", "Min", Look::Value, [valueAt](const Series& series) { return valueAt(series, series.least); });
    add("max", "Max", Look::Value, [valueAt](const Series& series) { return valueAt(series, series.greatest); });
    add("events", "Events", Look::Text, [](const Series& series) {
        return series.events.empty()
                   ? Cell()
                   : Cell(eventsText(series)).toned(series.hasNonFinite() ? Tone::Bad : Tone::Doubtful);
    });
    return table;
}

Table pointTable(const std::vector<Run>& runs, std::optional<double> smoothing) {
    using Entry = Listing::Entry;
    const auto listing = std::make_shared<const Listing>(runs, smoothing);
    Table table{.name = "Points", .rows = allRows(listing->points), .frozenColumns = 2};
    const auto add = [&](const char* key, Look look, auto make) {
        const auto cell = [listing, make](std::size_t row) -> Cell {
            const Entry& entry = *(std::ranges::upper_bound(listing->entries, row, {}, &Entry::firstPoint) - 1);
            return make(entry, row - entry.firstPoint);
        };
        table.columns.push_back({key, key, {}, look, cell, true});
    };
    add("run", Look::Text, [](const Entry& entry, std::size_t) { return entry.run; });
    add("series", Look::Text, [](const Entry& entry, std::size_t) { return entry.series->name; });
    add("x", Look::Value, [](const Entry& entry, std::size_t point) { return placeCell(entry.series->x(point)); });
    for (const auto& [key, part] : {std::pair("step", &Stamp::step), {"epoch", &Stamp::epoch}, {"time", &Stamp::time}})
        add(key, Look::Value, [member = part](const Entry& entry, std::size_t point) {
            return placeCell(entry.series->stamp(point).*member);
        });
    add("value", Look::Value, [](const Entry& entry, std::size_t point) { return entry.series->values[point]; });
    if (smoothing)
        add("smoothed", Look::Value, [](const Entry& entry, std::size_t point) { return entry.smoothed[point]; });
    return table;
}

Table occurrenceTable(const std::vector<Run>& runs, std::vector<Occurrence> occurrences) {
    Table table{.name = "Events", .rows = allRows(occurrences.size())};
    const auto shared = std::make_shared<const std::vector<Occurrence>>(std::move(occurrences));
    const auto add = [&](const char* key, const char* title, Look look, const auto& make) {
        table.columns.push_back(
            {key, title, {}, look, [shared, make](std::size_t row) -> Cell { return make((*shared)[row]); }, true});
    };
    std::vector<std::string> labels(runs.size());
    std::ranges::transform(runs, labels.begin(), &Run::label);
    add("kind", "Event", Look::Text, [](const Occurrence& each) {
        return Cell(each.kind ? eventName(*each.kind, each.dropped.has_value()) : "divergence")
            .toned(each.kind == Event::Kind::NonFinite || each.kind == Event::Kind::Zero ? Tone::Bad : Tone::Plain);
    });
    if (std::ranges::any_of(*shared, [](const Occurrence& each) { return each.dropped.has_value(); }))
        table.columns.back().typicalText = eventName(Event::Kind::NonFinite, true);
    add("x", "At", Look::Value, [](const Occurrence& each) { return placeCell(each.x); });
    table.columns.back().typicalText = "100,000";
    add("series", "Series", Look::Text, [](const Occurrence& each) { return each.series->name; });
    add("run", "Run", Look::Text, [labels](const Occurrence& each) { return each.kind ? labels[each.run] : "both"; });
    table.columns.back().brief = runs.size() > 1;
    add("details", "Details", Look::Text, [](const Occurrence& each) { return each.details; });
    return table;
}

std::string logText(const Runs& runs, const OutputOptions& options, bool colour) {
    constexpr std::size_t mostEvents = 40;
    std::string text = alignedText(seriesTable(runs.runs), colour);
    Table events = occurrenceTable(runs.runs, occurrencesOf(runs.runs, options.tolerance));
    const std::size_t count = events.rows.size();
    events.rows.resize(std::min(count, mostEvents));
    if (count > 0)
        text += "\n" + alignedText(events, colour) +
                (count > mostEvents
                     ? "and " + grouped(static_cast<Index>(count - mostEvents)) + " more, which --json lists\n"
                     : "");
    return options.points ? text + "\n" + alignedText(pointTable(runs.runs, options.smoothing), colour) : text;
}

std::string newsText(const std::vector<Run>& before, const std::vector<Run>& now) {
    std::string text;
    for (const Run& run : now) {
        const auto earlier = std::ranges::find(before, run.label, &Run::label);
        for (const SeriesPtr& series : run.series) {
            const SeriesPtr old = earlier == before.end() ? nullptr : earlier->find(series->name);
            const auto addLine = [&](double x, const std::string& what) {
                text += printable(run.label + "  " + series->name + "  " + std::string(keyOf(series->axis)) + " " +
                                  exactText(placeCell(x)) + "  " + what) +
                        "\n";
            };
            const auto total = [](const Series& each) { return std::ssize(each.values) + each.dropped; };
            const bool isAfresh =
                !old || total(*series) < total(*old) || (series->dropped == 0 && series->x(0) != old->x(0));
            const auto added = static_cast<std::size_t>(total(*series) - (isAfresh ? 0 : total(*old)));
            for (const std::size_t point : lastWritten(*series, added))
                addLine(series->x(point), exactText(Cell(series->values[point])));
            for (const Event& event : series->events) {
                const auto isSame = [&](const Event& other) { return other.kind == event.kind && other.x == event.x; };
                if (isAfresh || (added > 0 && std::ranges::none_of(old->events, isSame)))
                    addLine(event.x, eventName(event.kind, event.dropped.has_value()) + ": " + detailsOf(event));
            }
        }
    }
    return text;
}

Cell verdictOf(const std::vector<Run>& runs, const std::vector<Occurrence>& occurrences) {
    const auto placeOf = [](const Occurrence& at) {
        return fmt::format("{} {}", keyOf(at.series->axis), shortText(at.x, 8));
    };
    // What is still in the run comes before what a restart has dropped.
    for (const bool isDropped : {false, true}) {
        for (const Event::Kind kind : {Event::Kind::NonFinite, Event::Kind::Zero}) {
            const auto found = std::ranges::find_if(occurrences, [&](const Occurrence& each) {
                return each.kind == kind && each.dropped.has_value() == isDropped;
            });
            if (found == occurrences.end())
                continue;
            const std::string what = kind == Event::Kind::Zero ? "falls to 0"
                                     : isMissing(found->value) ? "goes missing"
                                                               : "turns " + shortText(found->value);
            return Cell(fmt::format("✗ {}: {} {} at {}{}", runs[found->run].label, found->series->name, what,
                                    placeOf(*found), isDropped ? ", before a restart" : ""))
                .toned(Tone::Bad);
        }
    }
    const std::string scope = std::ranges::any_of(runs, &Run::hidesNonFinite)
                                  ? " in the chosen series, but there is in another"
                              : std::ranges::any_of(runs, &Run::isInDoubt) ? " in what could be read; see the warnings"
                                                                           : "";
    if (const auto parted = std::ranges::find_if(occurrences, [](const Occurrence& each) { return !each.kind; });
        parted != occurrences.end())
        return Cell(fmt::format("The runs part in {} at {}, with no NaN or infinity{}", parted->series->name,
                                placeOf(*parted), scope))
            .toned(Tone::Bad);
    return scope.empty() ? Cell(std::string("✓ No NaN or infinity")).toned(Tone::Good)
                         : Cell("No NaN or infinity" + scope).toned(Tone::Doubtful);
}

} // namespace ts::logs
