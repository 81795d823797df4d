#include "core/dumps/Hdf5Folder.h"

#include "core/dumps/Hdf5Library.h"

#include <filesystem>
#include <map>
#include <sys/stat.h>

namespace ts::hdf5 {
namespace {

using FileState = std::array<std::int64_t, 4>;

/// Nothing unless it is a small regular file.
std::optional<FileState> stateOf(const std::string& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > 4 << 20)
        return std::nullopt;
    return FileState{static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec};
}

struct Expected {
    bool isTried = false;
    /// From before it was listed.
    std::optional<FileState> state;
    std::optional<std::vector<Listed>> list;
};

/// By absolute path. Hold the lock.
std::map<std::string, Expected>& expected() {
    static std::map<std::string, Expected> files;
    return files;
}

void listFrom(std::map<std::string, Expected>::iterator file) {
    std::vector<std::string> paths;
    for (; file != expected().end() && !file->second.isTried && paths.size() < 64; ++file)
        if (file->second = {true, stateOf(file->first)}; file->second.state)
            paths.push_back(file->first);
    for (std::size_t at = 0; std::vector<Listed> & list : listSoundFiles(paths))
        expected()[paths[at++]].list = std::move(list);
}

} // namespace

ExpectedFiles::ExpectedFiles(const std::vector<std::string>& paths) {
    for (const std::string& path : paths)
        if (path.ends_with(".h5") || path.ends_with(".hdf5"))
            m_paths.push_back(std::filesystem::absolute(path));
    for (const std::string& path : m_paths) {
        const auto lock = lockLibrary();
        expected()[path] = {};
    }
}

ExpectedFiles::~ExpectedFiles() {
    for (const std::string& path : m_paths) {
        const auto lock = lockLibrary();
        expected().erase(path);
    }
}

std::optional<std::vector<Listed>> listedAhead(const File& file) {
    const auto found = expected().find(file.path);
    if (found == expected().end() || file.window.size > 0)
        return std::nullopt;
    listFrom(found);
    return found->second.state == stateOf(file.path) ? std::exchange(found->second.list, {}) : std::nullopt;
}

} // namespace ts::hdf5
