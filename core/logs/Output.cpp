#include "core/logs/Output.h"

#include "core/base/Text.h"
#include "core/json/JsonWriter.h"
#include "core/tables/TextTable.h"
#include "core/text/Unicode.h"

#include <algorithm>
#include <cmath>

namespace ts::logs {
namespace {

/// A step or an epoch: whole if it can be, and empty if it is absent.
Cell placeCell(double place) {
    return std::isnan(place)                                      ? Cell()
           : place == std::floor(place) && std::abs(place) < 1e18 ? Cell(static_cast<Index>(place))
                                                                  : Cell(place);
}

std::string valueText(double value) {
    return displayText(value, Look::Value);
}

Index countOf(const Series& series, Event::Kind kind) {
    return std::ranges::count(series.events, kind, &Event::kind);
}

std::string eventsText(const Series& series) {
    std::vector<std::string> parts;
    for (const Event::Kind kind : {Event::Kind::Spike, Event::Kind::Restart})
        if (const Index count = countOf(series, kind); count > 0)
            parts.push_back(counted(count, keyOf(kind)));
    if (series.nonFinite > 0)
        parts.push_back(grouped(series.nonFinite) + " non-finite");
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

void writePoint(JsonWriter& json, const Series& series, std::optional<std::size_t> point,
                const std::vector<double>& smooth) {
    json.objectIf(point.has_value(), [&] {
        const Stamp& stamp = series.stamp(*point);
        json.field("x", placeCell(series.x(*point)));
        json.field("step", placeCell(stamp.step));
        json.field("epoch", placeCell(stamp.epoch));
        json.field("time", placeCell(stamp.time));
        json.field("value", series.values[*point]);
        if (!smooth.empty())
            json.field("smoothed", smooth[*point]);
    });
}

void writeSeries(JsonWriter& json, const Run& run, const Series& series, const OutputOptions& options,
                 const std::function<void(std::string_view)>& write) {
    const std::vector<double> smooth =
        options.smoothing ? smoothed(series.values, *options.smoothing) : std::vector<double>();
    json.field("name", series.name);
    json.field("axis", keyOf(series.axis));
    json.field("count", std::ssize(series.values));
    json.field("nonfinite", series.nonFinite);
    json.field("dropped", series.dropped);
    json.field("spikes", countOf(series, Event::Kind::Spike));
    writePoint(json.key("first"), series, 0, smooth);
    writePoint(json.key("last"), series, series.size() - 1, smooth);
    writePoint(json.key("min"), series, series.least, smooth);
    writePoint(json.key("max"), series, series.greatest, smooth);
    if (!options.points)
        return;
    json.key("points").array(allRows(series.size()), [&](std::size_t point) {
        writePoint(json, series, point, smooth);
        json.drainIfLong(write);
    });
    const std::vector<BandBin> band = bandOf(run, series);
    if (band.empty())
        return json.field("band", {});
    json.key("band").array(band, [&](const BandBin& bin) {
        json.object([&] {
            json.field("x", bin.x);
            json.field("mean", bin.mean);
            json.field("min", bin.min);
            json.field("max", bin.max);
        });
    });
}

void writeEvents(JsonWriter& json, const Series& series) {
    for (const Event& event : series.events) {
        json.object([&] {
            json.field("kind", keyOf(event.kind));
            json.field("series", series.name);
            json.field("x", placeCell(event.x));
            if (event.kind != Event::Kind::Restart)
                json.field(event.kind == Event::Kind::Spike ? "peak" : "value", event.value);
            if (event.kind == Event::Kind::Spike)
                json.field("median", event.median);
            if (event.kind != Event::Kind::NonFinite)
                json.field(event.kind == Event::Kind::Spike ? "length" : "dropped", event.count);
        });
    }
}

void writeDivergence(JsonWriter& json, const Divergence& divergence) {
    const auto& parting = divergence.parting;
    json.field("series", divergence.series);
    json.field("compared", divergence.compared);
    json.field("x", placeCell(parting ? parting->x : absent));
    json.field("a", parting ? Cell(parting->a) : Cell());
    json.field("b", parting ? Cell(parting->b) : Cell());
    json.field("max_abs_diff", divergence.maxAbsDiff);
}

} // namespace

std::string detailsOf(const Event& event) {
    if (event.kind == Event::Kind::Spike)
        return "to " + valueText(event.value) + " from " + valueText(event.median) + ", for " +
               counted(event.count, "point");
    return event.kind == Event::Kind::Restart ? counted(event.count, "point") + " dropped"
                                              : "the first " + valueText(event.value);
}

std::vector<Occurrence> occurrencesOf(const std::vector<Run>& runs, const Tolerance& tolerance) {
    std::vector<Occurrence> all;
    for (std::size_t run = 0; run < runs.size(); ++run)
        for (const SeriesPtr& series : runs[run].series)
            for (const Event& event : series->events)
                all.push_back({run, series, event.point, event.x, event.kind, detailsOf(event)});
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
                   : Cell(eventsText(series)).toned(series.nonFinite > 0 ? Tone::Bad : Tone::Doubtful);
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
        return Cell(each.kind ? keyOf(*each.kind) : "divergence")
            .toned(each.kind == Event::Kind::NonFinite ? Tone::Bad : Tone::Plain);
    });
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

void writeLogJson(const Runs& runs, const OutputOptions& options, const std::vector<Picture>& pictures,
                  const std::function<void(std::string_view)>& write) {
    JsonWriter json;
    json.object([&] {
        json.key("runs").array(runs.runs, [&](const Run& run) {
            json.object([&] {
                json.field("label", run.label);
                json.field("format", run.format);
                json.key("series").array(run.series, [&](const SeriesPtr& series) {
                    json.object([&] { writeSeries(json, run, *series, options, write); });
                });
                json.key("events").array(run.series, [&](const SeriesPtr& series) { writeEvents(json, *series); });
            });
        });
        if (runs.runs.size() == 2)
            json.key("divergence")
                .array(divergenceOf(runs.runs[0], runs.runs[1], options.tolerance),
                       [&](const Divergence& each) { json.object([&] { writeDivergence(json, each); }); });
        else
            json.field("divergence", {});
        json.key("plots").array(pictures, [&](const Picture& picture) {
            json.object([&] {
                json.field("name", picture.name);
                json.field("file", picture.file);
            });
        });
        json.warnings(runs.warnings);
    });
    write(json.finish());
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
            for (std::size_t point = series->size() - std::min(added, series->size()); point < series->size(); ++point)
                addLine(series->x(point), exactText(Cell(series->values[point])));
            for (const Event& event : series->events) {
                const auto isSame = [&](const Event& other) { return other.kind == event.kind && other.x == event.x; };
                if (isAfresh || (added > 0 && std::ranges::none_of(old->events, isSame)))
                    addLine(event.x, std::string(keyOf(event.kind)) + ": " + detailsOf(event));
            }
        }
    }
    return text;
}

Cell verdictOf(const std::vector<Run>& runs, const std::vector<Occurrence>& occurrences) {
    const auto placeOf = [](const Occurrence& at) {
        return fmt::format("{} {}", keyOf(at.series->axis), shortText(at.x, 8));
    };
    if (const auto broken = std::ranges::find(occurrences, Event::Kind::NonFinite, &Occurrence::kind);
        broken != occurrences.end())
        return Cell(fmt::format("✗ {}: {} turns {} at {}", runs[broken->run].label, broken->series->name,
                                shortText(broken->series->values[broken->point]), placeOf(*broken)))
            .toned(Tone::Bad);
    if (const auto parted = std::ranges::find_if(occurrences, [](const Occurrence& each) { return !each.kind; });
        parted != occurrences.end())
        return Cell(fmt::format("The runs part in {} at {}, with no NaN or infinity", parted->series->name,
                                placeOf(*parted)))
            .toned(Tone::Bad);
    return Cell(std::string("✓ No NaN or infinity")).toned(Tone::Good);
}

} // namespace ts::logs
