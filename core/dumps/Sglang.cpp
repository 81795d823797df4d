#include "core/dumps/Sglang.h"

#include "core/base/Text.h"
#include "core/dumps/DumperName.h"
#include "core/dumps/Folder.h"
#include "core/dumps/Formats.h"
#include "core/dumps/HookPasses.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <span>
#include <tuple>

namespace ts {
namespace {

/// Reads the files, and notes their size and their warnings in the dump.
std::vector<FileOutcome> readAll(Dump& dump, const ReadOptions& options, const Control& control) {
    std::vector<FileOutcome> outcomes =
        readFileIndexes(dump.files, [&](const std::string&) { return options; }, control);
    Index localShards = 0;
    for (FileOutcome& outcome : outcomes) {
        dump.bytes += outcome.index.bytes;
        localShards += outcome.index.localShards;
        std::ranges::copy(outcome.index.warnings, std::back_inserter(dump.warnings));
    }
    warnOfLocalShards(dump, localShards);
    return outcomes;
}

void finish(Dump& dump, Index valuesWithoutTensor) {
    if (valuesWithoutTensor > 0)
        dump.warnings.push_back(
            {.file = dump.path,
             .cause = "left out " + counted(valuesWithoutTensor, "value") + " without a tensor or a plain value"});
    sortByPlace(dump.entries);
}

struct DumperFile {
    DumperName tags;
    std::string name;
};

std::vector<DumperFile> dumperFilesOf(const Listing& listing) {
    std::vector<DumperFile> files;
    for (const std::string& name : listing.files)
        if (std::optional<DumperName> tags = parseDumperName(name))
            files.push_back({std::move(*tags), name});
    return files;
}

Dump openDumper(const std::string& path, const std::string& folder, std::vector<DumperFile> files,
                const Control& control) {
    std::ranges::sort(files, {}, [](const DumperFile& file) {
        return std::tie(file.tags.step, file.tags.dumpIndex, file.tags.rank, file.name);
    });
    Dump dump{.path = path, .format = "sglang"};
    for (const DumperFile& file : files)
        dump.files.push_back(joinPath(folder, file.name));
    std::vector<FileOutcome> outcomes = readAll(dump, {.isDumperFile = true, .control = control.quiet()}, control);

    std::map<std::tuple<Index, Index, std::string_view, std::string_view>, int> repeats;
    Index withoutTensor = 0;
    dump.entries.reserve(files.size());
    for (std::size_t i = 0; i < files.size(); ++i) {
        DumperName& tags = files[i].tags;
        FileIndex& index = outcomes[i].index;
        if (tags.namesItself && index.tensors.size() == 1) {
            tags.name = index.tensors.front().name;
            index.tensors.front().named = false;
        }
        const int repeat = ++repeats[{tags.step, tags.rank, tags.name, tags.brackets}];
        const std::string suffix = tags.brackets + (repeat > 1 ? "#" + std::to_string(repeat) : "");
        RunPlace place{.step = tags.step,
                       .rank = tags.rank,
                       .dumpIndex = tags.dumpIndex,
                       .dims = index.isAlone() ? index.meta.dims : std::nullopt,
                       .parallel = std::move(index.meta.parallel),
                       .module = std::move(index.meta.module)};
        dump.isReplayed = dump.isReplayed || index.meta.isReplayed;
        dump.headSize = std::max(dump.headSize, index.meta.headSize);
        if (tags.pipelineRank)
            place.parallel.emplace("pp_rank", *tags.pipelineRank);
        if (outcomes[i].problem)
            dump.entries.push_back({.name = tags.name + suffix,
                                    .problem = std::make_shared<Problem>(*outcomes[i].problem),
                                    .place = place});
        else if (index.tensors.empty() && index.plain.empty() && index.warnings.empty())
            ++withoutTensor;
        const auto nameOf = [&](const auto& inner) {
            return tags.name + (inner.named ? "." + inner.name : "") + suffix;
        };
        for (NamedTensor& tensor : index.tensors)
            dump.entries.push_back({nameOf(tensor), std::move(tensor.tensor), tensor.problem, place});
        for (NamedValue& value : index.plain)
            dump.plain.push_back({nameOf(value), std::move(value.value), tags.step, tags.rank});
    }
    finish(dump, withoutTensor);
    return dump;
}

/// The numbers in a name made of these prefixes, each followed by digits, and then the suffix.
std::optional<Shape> numbersIn(std::string_view name, std::initializer_list<std::string_view> prefixes,
                               std::string_view suffix) {
    Shape numbers;
    for (const std::string_view prefix : prefixes) {
        if (!name.starts_with(prefix))
            return std::nullopt;
        name.remove_prefix(prefix.size());
        const std::string_view digits = name.substr(0, name.find_first_not_of("0123456789"));
        const std::optional<std::int32_t> number = parseNumber<std::int32_t>(digits);
        if (!number)
            return std::nullopt;
        numbers.push_back(*number);
        name.remove_prefix(digits.size());
    }
    return name == suffix ? std::optional(numbers) : std::nullopt;
}

/// The folder of one process of the forward hook.
struct Process {
    std::string folder;
    Index tp;
    Index pp;
    Index rank;
};

std::optional<Process> processOf(const std::string& folder, const std::string& name) {
    const std::optional<Shape> numbers = numbersIn(name, {"TP", "_PP", "_Rank", "_pid"}, "");
    return numbers ? std::optional(Process{folder, (*numbers)[0], (*numbers)[1], (*numbers)[2]}) : std::nullopt;
}

std::vector<Process> processesOf(const std::string& path, const Listing& listing) {
    std::error_code ignored;
    if (const auto own = processOf(path, std::filesystem::canonical(path, ignored).filename()))
        return {*own};
    std::vector<Process> processes;
    for (const std::string& name : listing.folders) {
        const std::optional<Process> process = processOf(joinPath(path, name), name);
        if (!process)
            continue;
        if (const auto twin = std::ranges::find(processes, process->rank, &Process::rank); twin != processes.end())
            throw Error({.file = path,
                         .cause = "two subfolders have Rank" + std::to_string(process->rank) + ": " + twin->folder +
                                  " and " + process->folder,
                         .remedy = "they are from different runs: open one of them, or move the other away"});
        processes.push_back(*process);
    }
    return processes;
}

std::optional<Dump> openHook(const std::string& path, const std::vector<Process>& processes, const Control& control) {
    std::set<Index> tpRanks;
    for (const Process& process : processes)
        tpRanks.insert(process.tp);
    Dump dump{.path = path, .format = "sglang-hook"};
    std::vector<RunPlace> places;
    for (const Process& process : processes) {
        std::vector<std::string> names = listFolder(process.folder).files;
        std::ranges::sort(names, naturalLess);
        for (const std::string& name : names) {
            if (const std::optional<Shape> pass = numbersIn(name, {"Pass"}, ".pt")) {
                dump.files.push_back(joinPath(process.folder, name));
                places.push_back(
                    {.step = pass->front(),
                     .rank = process.rank,
                     .parallel = {{"tp_rank", process.tp}, {"tp_size", std::ssize(tpRanks)}, {"pp_rank", process.pp}}});
            }
        }
    }
    if (dump.files.empty())
        return std::nullopt;

    std::vector<FileOutcome> outcomes = readAll(dump, {.isHookFile = true, .control = control.quiet()}, control);

    Index withoutTensor = 0;
    for (std::size_t first = 0, end = 0; first < outcomes.size(); first = end) {
        while (end < outcomes.size() && places[end].rank == places[first].rank)
            ++end;
        withoutTensor += addPasses(dump, std::span(outcomes).subspan(first, end - first),
                                   std::span(places).subspan(first, end - first));
    }
    finish(dump, withoutTensor);
    return dump;
}

bool isDumperFolder(const std::string& path) {
    try {
        return std::ranges::any_of(listFolder(path).files, [](const auto& name) { return !!parseDumperName(name); });
    } catch (const Error&) {
        return false; // reading it as part of a plain folder gives the warning
    }
}

} // namespace

void sortByPlace(std::vector<DumpEntry>& entries) {
    const auto order = [](const DumpEntry& entry) {
        const RunPlace& place = entry.place.value();
        const auto stage = place.parallel.find("pp_rank");
        return std::tuple(place.step, stage == place.parallel.end() ? 0 : stage->second, place.dumpIndex, place.rank);
    };
    if (!std::ranges::is_sorted(entries, {}, order))
        std::ranges::stable_sort(entries, {}, order);
}

std::optional<Dump> openSglangFolder(const std::string& path, const Control& control) {
    const Listing listing = listFolder(path);
    if (std::vector<DumperFile> files = dumperFilesOf(listing); !files.empty())
        return openDumper(path, path, std::move(files), control);
    if (std::optional<Dump> hook = openHook(path, processesOf(path, listing), control))
        return hook;

    std::vector<std::string> dumpers = listing.folders;
    std::erase_if(dumpers, [&](const std::string& name) { return !isDumperFolder(joinPath(path, name)); });
    if (dumpers.empty() ||
        std::ranges::any_of(listing.files, [&](const std::string& name) { return isDumpFile(joinPath(path, name)); }))
        return std::nullopt;
    if (dumpers.size() > 1)
        throw Error({.file = path,
                     .cause = "it holds several SGLang dumps: " + join(dumpers, ", "),
                     .remedy = "open one of them"});
    const std::string folder = joinPath(path, dumpers.front());
    return openDumper(path, folder, dumperFilesOf(listFolder(folder)), control);
}

} // namespace ts
