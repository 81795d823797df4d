#include "core/dumps/Folder.h"

#include "core/base/Text.h"
#include "core/cpu/Parallel.h"
#include "core/dumps/Formats.h"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <set>

namespace ts {
namespace {

namespace fs = std::filesystem;

void addTensors(Dump& dump, const fs::path& relative, FileIndex& index) {
    const std::string folder = relative.has_parent_path() ? relative.parent_path().string() + "/" : "";
    const std::string file = folder + relative.stem().string();
    for (NamedTensor& tensor : index.tensors) {
        DumpEntry entry{.tensor = std::move(tensor.tensor)};
        if (index.isAlone()) {
            entry.name = file;
        } else if (index.format == "index") {
            entry.name = folder + tensor.name;
        } else {
            entry.name = file + "/" + tensor.name;
            entry.nameWithoutFile = folder + tensor.name;
        }
        dump.entries.push_back(std::move(entry));
    }
}

} // namespace

std::string joinPath(const std::string& folder, const std::string& name) {
    return name.empty() || folder.ends_with('/') ? folder + name : folder + "/" + name;
}

Listing listFolder(const std::string& path) {
    Listing listing;
    std::error_code error;
    for (fs::directory_iterator entry(path, error), end; !error && entry != end; entry.increment(error)) {
        std::string name = entry->path().filename().string();
        std::error_code broken; // a dangling link is listed, so that reading it says what is wrong
        if (name.starts_with('.'))
            continue;
        if (entry->is_directory(broken)) {
            if (!entry->is_symlink(broken))
                listing.folders.push_back(std::move(name));
        } else if (entry->is_regular_file(broken) || hasDumpExtension(name)) {
            listing.files.push_back(std::move(name));
        }
    }
    if (error)
        throw Error({.file = path, .cause = "cannot list the folder: " + systemCause(error.value())});
    std::ranges::sort(listing.folders, naturalLess);
    return listing;
}

std::vector<std::string> filesUnder(const std::string& path, const Control& control, std::vector<Problem>* warnings) {
    control.check();
    Listing listing = listFolder(path);
    for (const std::string& folder : listing.folders) {
        try {
            for (const std::string& file : filesUnder(joinPath(path, folder), control, warnings))
                listing.files.push_back(joinPath(folder, file));
        } catch (const Error& error) {
            if (!warnings)
                throw;
            warnings->push_back(error.problem());
        }
    }
    return std::move(listing.files);
}

std::vector<FileOutcome> readFileIndexes(const std::vector<std::string>& paths,
                                         const std::function<ReadOptions(const std::string& path)>& optionsFor,
                                         const Control& control) {
    std::vector<FileOutcome> outcomes(paths.size());
    std::atomic<std::size_t> done = 0;
    parallelFor(paths.size(), [&](std::size_t i) {
        control.check();
        try {
            outcomes[i].index = readFileIndex(paths[i], optionsFor(paths[i]));
        } catch (const std::exception& error) {
            outcomes[i].problem = problemOf(error, paths[i]);
            outcomes[i].foreign = dynamic_cast<const NotADump*>(&error) != nullptr;
        }
        control.report(static_cast<double>(++done) / static_cast<double>(paths.size()));
    });
    return outcomes;
}

Dump openPlainFolder(const std::string& path, const RawOptions& raw, const Control& control) {
    Dump dump{.path = path, .format = "folder"};
    std::vector<std::string> names = filesUnder(path, control, &dump.warnings);
    std::ranges::sort(names, naturalLess);
    std::vector<std::string> paths(names.size());
    std::ranges::transform(names, paths.begin(), [&](const std::string& name) { return joinPath(path, name); });
    const auto optionsFor = [&](const std::string& file) {
        const std::string extension = lowerCase(fs::path(file).extension().string());
        return ReadOptions{.raw = raw,
                           .mayBeRaw = extension == ".bin" || extension == ".raw",
                           .inFolder = true,
                           .control = control.quiet()};
    };
    std::vector<FileOutcome> outcomes = readFileIndexes(paths, optionsFor, control);

    std::set<std::string> shards;
    for (const FileOutcome& outcome : outcomes)
        shards.insert(outcome.index.shards.begin(), outcome.index.shards.end());
    for (std::size_t i = 0; i < paths.size(); ++i) {
        FileOutcome& outcome = outcomes[i];
        if (outcome.foreign && !hasDumpExtension(paths[i]))
            continue;
        dump.files.push_back(paths[i]);
        if (!shards.empty() && shards.contains(fs::path(paths[i]).lexically_normal()))
            continue;
        if (outcome.problem)
            dump.warnings.push_back(*outcome.problem);
        else if (outcome.index.tensors.empty() && outcome.index.warnings.empty())
            dump.warnings.push_back({.file = paths[i], .cause = "it holds no tensors"});
        std::ranges::move(outcome.index.warnings, std::back_inserter(dump.warnings));
        dump.bytes += outcome.index.bytes;
        addTensors(dump, names[i], outcome.index);
    }
    return dump;
}

} // namespace ts
