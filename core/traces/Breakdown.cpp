#include "core/traces/Breakdown.h"

#include "core/json/JsonWriter.h"

#include <algorithm>

namespace ts::traces {
namespace {

using Write = std::function<void(std::string_view)>;

void writeRow(JsonWriter& json, const Table& table, std::size_t row) {
    for (auto column = table.columns.begin(); column != table.columns.end();) {
        const std::size_t dot = column->key.find('.');
        if (dot == std::string::npos) {
            json.field(column->key, column->cell(row));
            ++column;
            continue;
        }
        const std::string_view group = std::string_view(column->key).substr(0, dot + 1);
        const auto end =
            std::find_if(column, table.columns.end(), [&](const Column& each) { return !each.key.starts_with(group); });
        json.key(group.substr(0, dot)).objectIf(!column->cell(row).isEmpty(), [&] {
            for (const Column& each : std::span(column, end))
                json.field(std::string_view(each.key).substr(dot + 1), each.cell(row));
        });
        column = end;
    }
}

void writeTable(JsonWriter& json, const Table& table, const Write& write) {
    json.key(table.name).array(table.rows, [&](std::size_t row) {
        json.object([&] { writeRow(json, table, row); });
        json.drainIfLong(write);
    });
}

void writeOverview(JsonWriter& json, const StudyPtr& study, const Write& write) {
    const Profile& profile = *study->profile;
    const Overview& overview = study->overview;
    json.field("format", profile.format());
    if (study->phase) {
        json.field("phase", study->phase->name);
        json.key("phases").array(profile.phases, [&](const Phase& phase) {
            if (phase.name)
                json.value(*phase.name);
        });
    }
    json.field("rank", profile.ranks[profile.chosen].rank);
    json.key("ranks").array(profile.ranks, [&](const Rank& rank) {
        json.object([&] {
            json.field("rank", rank.rank);
            json.field("file", rank.file);
            json.field("duration_us", micros(rank.duration));
            writeTable(json, gpuTable(rank.gpus), write);
        });
    });
    json.key("counts").object([&] {
        json.field("events", profile.trace ? profile.trace->events : 0);
        for (const Kind kind :
             {Kind::Op, Kind::Annotation, Kind::Runtime, Kind::Python, Kind::Module, Kind::Kernel, Kind::Transfer})
            json.field(nameOf(kind), overview.counts[static_cast<std::size_t>(kind)]);
        json.field("unlinked", overview.unlinked);
    });
    json.field("duration_us", micros(overview.duration));
    json.field("outside_modules_us", micros(overview.outsideModules));
    for (const Table& table : {gpuTable(overview.gpus), stepTable(study), memoryTable(study), counterTable(study)})
        writeTable(json, table, write);
}

} // namespace

Table Breakdown::table(TableKind kind) const {
    if (studies.size() == 1)
        return tableOf(studies.front(), kind, limits);
    return changeTable(
        std::make_shared<const std::vector<Change>>(changesOf(*studies[0], *studies[1], kind, limits.depth)), kind,
        limits);
}

std::vector<Table> Breakdown::sheets() const {
    std::vector<Table> tables;
    for (const TableKind kind : allTables)
        if (only.value_or(kind) == kind)
            tables.push_back(table(kind));
    for (const StudyPtr& study : only ? std::vector<StudyPtr>() : studies) {
        for (Table part : {gpuTable(study->overview.gpus), stepTable(study), memoryTable(study), counterTable(study),
                           study->profile->ranks.size() > 1 ? rankTable(study->profile) : Table()}) {
            part.name.insert(0, studies.size() == 1 ? "" : study == studies.front() ? "baseline " : "target ");
            if (!part.rows.empty())
                tables.push_back(std::move(part));
        }
    }
    return tables;
}

std::vector<Problem> Breakdown::warnings() const {
    std::vector<Problem> all;
    for (const StudyPtr& study : studies) {
        std::ranges::copy(study->profile->warnings, std::back_inserter(all));
        if (only >= TableKind::Modules && study->modules->rows.empty() && study->summary->rows.empty())
            all.push_back({.file = study->profile->path,
                           .cause = "it has no module events",
                           .remedy = "profile with with_stack=True"});
    }
    return all;
}

void Breakdown::writeJson(const Write& write) const {
    JsonWriter json;
    json.object([&] {
        if (studies.size() == 1) {
            writeOverview(json, studies.front(), write);
        } else {
            for (const StudyPtr& study : studies)
                json.key(study == studies.front() ? "baseline" : "target").object([&] {
                    writeOverview(json, study, write);
                    json.warnings(study->profile->warnings);
                });
        }
        for (const TableKind kind : allTables)
            if (only.value_or(kind) == kind)
                writeTable(json, table(kind), write);
        json.warnings(warnings());
    });
    write(json.finish());
}

} // namespace ts::traces
