#include "core/dumps/Folder.h"

#include "core/base/Text.h"
#include "core/cpu/Parallel.h"
#include "core/dumps/Formats.h"
#include "core/dumps/Hdf5Folder.h"
#include "core/dumps/Refusals.h"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <set>

namespace ts {
namespace {

namespace fs = std::filesystem;

/// A file that speaks for its folder has the folder's name.
std::string nameOfFile(const fs::path& relative) {
    if (relative.has_parent_path() && (relative.filename() == ".metadata" || marksOrbax(relative.filename().string())))
        return relative.parent_path();
    return relative.parent_path() / relative.stem();
}

/// An Orbax checkpoint has such files at several levels, and one is enough to refuse it.
void dropInnerOrbaxMarks(std::vector<std::string>& names) {
    const auto isMark = [](std::string_view name) { return marksOrbax(lastPart(name, "/")); };
    std::map<fs::path, std::string> marks;
    for (const std::string& name : names)
        if (isMark(name))
            marks.emplace(fs::path(name).parent_path(), name);
    std::erase_if(names, [&](const std::string& name) {
        return isMark(name) && std::ranges::any_of(marks, [&](const auto& mark) {
                   return mark.second != name && encloses(mark.first, fs::path(name).parent_path());
               });
    });
}

void addContents(Dump& dump, const fs::path& relative, FileIndex& index) {
    const std::string folder = relative.has_parent_path() ? relative.parent_path().string() + "/" : "";
    const std::string file = nameOfFile(relative);
    const bool speaksForFolder = index.format == "index" || index.format == "dcp";
    const auto name = [&](auto& entry, const auto& inner) {
        entry.name = !inner.named ? file : speaksForFolder ? folder + inner.name : file + "/" + inner.name;
        if (inner.named && !speaksForFolder)
            entry.nameWithoutFile = folder + inner.name;
    };
    const auto path = std::make_shared<const std::string>(joinPath(dump.path, relative));
    for (NamedTensor& tensor : index.tensors)
        name(dump.entries.emplace_back(DumpEntry{.tensor = std::move(tensor.tensor),
                                                 .problem = tensor.problem,
                                                 .isWholeFile = tensor.isWholeFile,
                                                 .file = path,
                                                 .subclass = tensor.subclass}),
             tensor);
    for (NamedValue& value : index.plain)
        name(dump.plain.emplace_back(PlainEntry{.value = std::move(value.value), .isSetting = index.format == "gguf"}),
             value);
}

/// A model's folder often has the index of a format whose shards were not downloaded, beside the same weights in
/// another. What is lost there only gets a warning.
void dropLossesThatAreMadeUpFor(Dump& dump, const std::set<std::string>& shards) {
    std::set<std::string> sound;
    for (const DumpEntry& entry : dump.entries)
        if (entry.tensor)
            sound.insert(entry.shortName());
    std::set<const Problem*> warned;
    const auto isMadeUpFor = [&](const DumpEntry& entry) {
        return entry.problem && shards.contains(entry.problem->file) && sound.contains(entry.name);
    };
    for (const DumpEntry& entry : dump.entries)
        if (entry.problem && !isMadeUpFor(entry))
            warned.insert(entry.problem.get()); // it gets its warning as an entry
    for (const DumpEntry& entry : dump.entries)
        if (isMadeUpFor(entry) && warned.insert(entry.problem.get()).second)
            dump.warnings.push_back(*entry.problem);
    std::erase_if(dump.entries, isMadeUpFor);
}

} // namespace

std::vector<FileOutcome> readFileIndexes(const std::vector<std::string>& paths,
                                         const std::function<ReadOptions(const std::string& path)>& optionsFor,
                                         const Control& control) {
    std::vector<FileOutcome> outcomes(paths.size());
    std::atomic<std::size_t> done = 0;
    const hdf5::ExpectedFiles expected(paths);
    parallelFor(paths.size(), [&](std::size_t i) {
        control.check();
        try {
            outcomes[i].index = readFileIndex(paths[i], optionsFor(paths[i]));
        } catch (const std::exception& error) {
            outcomes[i].problem = problemOf(error, paths[i]);
            outcomes[i].foreign = dynamic_cast<const NotADump*>(&error) != nullptr;
            outcomes[i].isOtherArchive = dynamic_cast<const OtherArchive*>(&error) != nullptr;
        }
        control.report(static_cast<double>(++done) / static_cast<double>(paths.size()));
    });
    return outcomes;
}

Dump openPlainFolder(const std::string& path, const RawOptions& raw, const Control& control) {
    Dump dump{.path = path, .format = "folder"};
    const auto lose = [&dump](const std::string& name, const Problem& problem) {
        dump.entries.push_back({.name = name, .problem = std::make_shared<Problem>(problem), .isWholeFile = true});
    };
    std::vector<Problem> unlisted;
    std::vector<std::string> names = filesUnder(path, control, &unlisted);
    std::ranges::sort(names, naturalLess);
    dropInnerOrbaxMarks(names);
    std::vector<std::string> paths(names.size());
    std::ranges::transform(names, paths.begin(), [&](const std::string& name) { return joinPath(path, name); });
    const auto optionsFor = [&](const std::string& file) {
        const std::string extension = extensionOf(file);
        return ReadOptions{.raw = raw,
                           .mayBeRaw = extension == "bin" || extension == "raw",
                           .inFolder = true,
                           .control = control.quiet()};
    };
    std::vector<FileOutcome> outcomes = readFileIndexes(paths, optionsFor, control);

    std::set<std::string> shards;
    std::map<fs::path, bool> checkpoints; // the folders that have a .metadata, and whether it could be read
    for (std::size_t i = 0; i < paths.size(); ++i) {
        shards.insert(outcomes[i].index.shards.begin(), outcomes[i].index.shards.end());
        if (names[i] == ".metadata" && outcomes[i].problem)
            throw Error(*outcomes[i].problem);
        if (paths[i].ends_with("/.metadata"))
            checkpoints[fs::path(names[i]).parent_path()] = !outcomes[i].problem;
    }
    if (checkpoints.contains(""))
        dump.format = "dcp";
    Index localShards = 0;
    for (std::size_t i = 0; i < paths.size(); ++i) {
        FileOutcome& outcome = outcomes[i];
        if (outcome.foreign && isPackedDump(paths[i]))
            dump.warnings.push_back({.file = paths[i], .cause = "skipped: it is compressed", .remedy = "unpack it"});
        const bool isShard = !shards.empty() && shards.contains(fs::path(paths[i]).lexically_normal());
        if (outcome.foreign && !hasDumpExtension(paths[i]) && !isShard)
            continue;
        dump.files.push_back(paths[i]);
        if (isShard)
            continue;
        if (names[i].ends_with(".distcp") && checkpoints.contains(fs::path(names[i]).parent_path())) {
            if (checkpoints[fs::path(names[i]).parent_path()] && !outcome.foreign) // an earlier save had more ranks
                dump.warnings.push_back({.file = paths[i], .cause = "skipped: .metadata does not name it"});
            continue;
        }
        const FileIndex& index = outcome.index;
        if (outcome.isOtherArchive || (outcome.foreign && !promisesTensors(paths[i])))
            dump.warnings.push_back(*outcome.problem);
        else if (outcome.problem)
            lose(nameOfFile(names[i]), *outcome.problem);
        else if (index.tensors.empty() && index.plain.empty() && index.warnings.empty() && !index.mayBeEmpty)
            dump.warnings.push_back({.file = paths[i], .cause = "it holds no tensors"});
        std::ranges::copy(index.warnings, std::back_inserter(dump.warnings));
        dump.bytes += index.bytes;
        localShards += index.localShards;
        addContents(dump, names[i], outcome.index);
    }
    for (const Problem& problem : unlisted) {
        if (std::error_code ignored; fs::exists(problem.file, ignored))
            lose(fs::path(problem.file).lexically_relative(path), problem);
        else // nothing tells a link that led to tensors from one that led to a log
            dump.warnings.push_back(problem);
    }
    if (!shards.empty())
        dropLossesThatAreMadeUpFor(dump, shards);
    warnOfLocalShards(dump, localShards);
    return dump;
}

} // namespace ts
