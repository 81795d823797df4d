#include "core/json/JsonWriter.h"
#include "core/logs/Output.h"

namespace ts::logs {
namespace {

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
    json.field("spikes", eventCount(series, Event::Kind::Spike));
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
            if (event.kind == Event::Kind::Spike || event.kind == Event::Kind::Zero) {
                json.field("median", event.median);
                json.field("length", event.count);
            }
            if (event.kind == Event::Kind::NonFinite)
                json.key("missing").boolean(isMissing(event.value));
            if (event.kind == Event::Kind::Restart)
                json.field("dropped", event.count);
            else
                json.key("dropped").boolean(event.dropped.has_value());
            json.field("details", detailsOf(event));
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

} // namespace ts::logs
