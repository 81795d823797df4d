#include "core/dumps/Listing.h"

#include "core/base/Text.h"
#include "core/dumps/Formats.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <set>

namespace ts {

namespace fs = std::filesystem;

bool encloses(const fs::path& folder, const fs::path& inner) {
    return std::ranges::mismatch(folder, inner).in1 == folder.end();
}

std::string joinPath(const std::string& folder, const std::string& name) {
    return name.empty() || folder.ends_with('/') ? folder + name : folder + "/" + name;
}

Listing listFolder(const std::string& path) {
    Listing listing;
    std::vector<std::string> links;
    std::error_code error;
    for (fs::directory_iterator entry(path, error), end; !error && entry != end; entry.increment(error)) {
        std::string name = entry->path().filename().string();
        std::error_code broken; // a dangling link is listed, so that reading it says what is wrong
        if (name.starts_with('.') && (name != ".metadata" || formatKeyOf(entry->path()) != "dcp"))
            continue;
        if (entry->is_directory(broken)) {
            (entry->is_symlink(broken) ? links : listing.folders).push_back(std::move(name));
        } else if (entry->is_regular_file(broken) || hasDumpExtension(name)) {
            listing.files.push_back(std::move(name));
        } else if (!entry->exists(broken)) {
            listing.deadLinks.push_back(std::move(name));
        }
    }
    if (error)
        throw Error({.file = path, .cause = "cannot list the folder: " + systemCause(error.value())});
    if (!links.empty()) {
        const fs::path own = fs::canonical(path, error);
        std::set<fs::path> listed;
        for (const std::string& name : listing.folders)
            listed.insert(own / name);
        std::ranges::sort(links, naturalLess);
        for (const std::string& name : links)
            if (const fs::path end = fs::canonical(own / name, error); !encloses(end, own) && listed.insert(end).second)
                listing.folders.push_back(name);
    }
    std::ranges::sort(listing.folders, naturalLess);
    return listing;
}

std::vector<std::string> filesUnder(const std::string& path, const Control& control, std::vector<Problem>* warnings) {
    std::vector<std::string> files;
    std::set<fs::path> seen;
    std::deque<std::string> waiting{""}; // links go to the back, and so come after every real folder
    while (!waiting.empty()) {
        control.check();
        const std::string relative = std::move(waiting.front());
        waiting.pop_front();
        const std::string folder = joinPath(path, relative);
        std::error_code unreachable; // listing it gives the cause
        if (!seen.insert(fs::canonical(folder, unreachable)).second && !unreachable)
            continue;
        try {
            const Listing listing = listFolder(folder);
            const std::string prefix = relative.empty() ? "" : relative + "/";
            for (const std::string& name : listing.files)
                files.push_back(prefix + name);
            for (const std::string& name : warnings ? listing.deadLinks : std::vector<std::string>())
                warnings->push_back(
                    {.file = joinPath(folder, name), .cause = "skipped: it is a link that leads nowhere"});
            for (const std::string& name : listing.folders)
                waiting.insert(fs::is_symlink(joinPath(folder, name), unreachable) ? waiting.end() : waiting.begin(),
                               prefix + name);
        } catch (const Error& error) {
            if (!warnings || relative.empty())
                throw;
            warnings->push_back(error.problem());
        }
    }
    return files;
}

} // namespace ts
