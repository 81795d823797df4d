#include "core/accuracy/AccuracyOutput.h"
#include "core/accuracy/PrecisionLogs.h"
#include "core/logs/Figures.h"
#include "core/logs/LogPath.h"
#include "core/logs/Output.h"
#include "core/traces/Breakdown.h"
#include "core/watch/Reader.h"
#include "core/watch/WatchOutput.h"
#include "tests/fuzz/targets/Outputs.h"
#include "tests/fuzz/targets/Targets.h"
#include "tests/support/EventFile.h"

namespace ts::fuzz {
namespace {

/// Reads the file whole, and again as it grows, and compares the two runs.
void readLog(const std::string& name, const std::string& content) {
    logs::LogPath growing(fileOf(name, content.substr(0, content.size() / 2)), {}, {.following = true});
    logs::Runs runs;
    try {
        growing.update();
    } catch (const Error&) {
        runs.warnings.push_back({.cause = "its first half has no series"});
    }
    runs.append(*logs::LogPath(fileOf(name, content), {}, {}).update());
    runs.append(*growing.update());
    runs = logs::selectSeries(std::move(runs), {}, false);

    const logs::OutputOptions options{.points = true, .smoothing = 0.5};
    requirePrintable(logs::logText(runs, {}, false));
    requireJson([&](const Sink& sink) { logs::writeLogJson(runs, options, {}, sink); });
    requireSound(logs::occurrenceTable(runs.runs, logs::occurrencesOf(runs.runs, {})));
    logs::figuresOf(runs.runs, {.showSigmas = true});
}

/// Gives each whole record the checksums of what it now holds.
std::string withSoundChecksums(std::string_view rest) {
    constexpr std::size_t head = 12;
    constexpr std::size_t frame = head + 4;
    std::string file;
    while (rest.size() >= frame && load<std::uint64_t>(rest.data()) <= rest.size() - frame) {
        const auto length = load<std::uint64_t>(rest.data());
        file += test::events::withChecksum(std::string(rest.substr(0, 8)));
        file += test::events::withChecksum(std::string(rest.substr(head, length)));
        rest.remove_prefix(frame + length);
    }
    return file.append(rest);
}

void readProfile(const std::string& name, const std::string& content) {
    const traces::ProfilePtr profile = traces::readProfile(fileOf(name, content));
    traces::Breakdown report;
    for (int studies = 0; studies < 2; ++studies) {
        report.studies.push_back(traces::study(profile, {}, {}, {traces::allTables.begin(), traces::allTables.end()}));
        requirePrintable(report.text());
        requireJson([&](const Sink& sink) { report.writeJson(sink); });
    }
}

/// Keeps a fuzzer at the one reader.
std::string startingWith(std::string_view start, std::string input) {
    return input.replace(0, start.size(), start);
}

} // namespace

void readTrainingLog(const std::string& input) {
    readLog("train.log", input);
}

void readEvents(const std::string& input) {
    readLog("events.out.tfevents.1", withSoundChecksums(input));
}

void readVisualDl(const std::string& input) {
    readLog("vdlrecords.1.log", input);
}

void readPrecisionLog(const std::string& input) {
    const auto read = [](const std::string& content) {
        const std::string path = fileOf("worker_gpu.0", content);
        return readPrecisionLogs(path, {path});
    };
    const RunRecordsPtr whole = read(input);
    const LineupPtr lineup = lineUp(whole, input.size() % 2 == 0 ? whole : read(input.substr(input.size() / 3)));
    const auto accuracy = std::make_shared<const Accuracy>(lineup, AccuracySettings{.lossScale = 1024});
    requirePrintable(accuracyText(accuracy, false, false));
    requireJson([&](const Sink& sink) { writeAccuracyJson(*accuracy, false, lineup->warnings, sink); });
}

void readWatch(const std::string& input) {
    watch::Reader reader(fileOf("watch-rank0.jsonl", input.substr(0, input.size() / 2)));
    reader.update();
    fileOf("watch-rank0.jsonl", input);
    const watch::RecordPtr record = reader.update();
    requirePrintable(watch::watchText(record, false));
    requireJson(watch::watchJson(*record));
    requireSound(watch::watchedTable(record));
    requireSound(watch::growingTable(record));
}

void readTrace(const std::string& input) {
    readProfile("trace.json", input);
}

void readNsight(const std::string& input) {
    readProfile("report.sqlite", startingWith({"SQLite format 3\0", 16}, input));
}

void readXPlane(const std::string& input) {
    readProfile("host.xplane.pb", input);
}

void readRocprof(const std::string& input) {
    readProfile("1_results.json", startingWith(R"({"rocprofiler-sdk-tool")", input));
}

} // namespace ts::fuzz
