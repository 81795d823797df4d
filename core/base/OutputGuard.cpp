#include "core/base/OutputGuard.h"

#include "core/base/Error.h"
#include "core/base/OutputFile.h"
#include "core/base/Text.h"

#include <filesystem>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace ts {
namespace {

[[noreturn]] void refuseOutput(const std::string& path, const std::string& cause) {
    throw Error({.file = path, .cause = cause, .remedy = "choose another name"});
}

[[noreturn]] void refuseSecondOutput(const std::string& path, const std::string& earlier) {
    refuseOutput(path, "two outputs name the same file" + (earlier == path ? "" : ", the other as '" + earlier + "'"));
}

/// Replacing the file would take it from under the shell, with all that is printed.
bool takesWhatIsPrinted(const struct stat& file) {
    for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO})
        if (struct stat own{}; ::fstat(descriptor, &own) == 0 && own.st_dev == file.st_dev && own.st_ino == file.st_ino)
            return true;
    return false;
}

} // namespace

Destination::Destination(std::string path) : m_path(std::move(path)) {
    namespace fs = std::filesystem;
    constexpr int mostLinks = 40; // as in Linux
    std::error_code error;
    fs::path place = fs::absolute(m_path, error);
    for (int links = 0;; ++links) {
        const fs::path folder = fs::canonical(place.parent_path(), error);
        if (error || links == mostLinks)
            throw Error({.file = m_path, .cause = "cannot write: " + systemCause(error ? error.value() : ELOOP)});
        m_place = place = folder / place.filename();
        if (m_place.starts_with("/proc/") && folder.filename() == "fd") {
            if (folder == fs::canonical("/proc/self/fd", error))
                m_descriptor = parseNumber<int>(place.filename().string());
            m_isStream = true;
            return;
        }
        if (!fs::is_symlink(place, error))
            break;
        place = folder / fs::read_symlink(place, error);
    }
    m_isStream = fs::exists(place, error) && !fs::is_regular_file(place, error);
}

void OutputGuard::addInputs(Paths inputs) {
    addInputs([inputs = std::move(inputs)] { return inputs; });
}

void OutputGuard::addInputs(std::function<Paths()> find) {
    m_unseenInputs.push_back(std::move(find));
    spareInputs();
}

void OutputGuard::spareInputs() {
    if (m_outputFiles.empty())
        return;
    for (const auto& find : std::exchange(m_unseenInputs, {}))
        for (const std::string& input : find())
            if (struct stat status{}; ::stat(input.c_str(), &status) == 0)
                m_inputs.emplace(status.st_dev, status.st_ino);
    for (const auto& [file, path] : m_outputFiles)
        if (m_inputs.contains(file))
            refuseOutput(path, "this is one of the inputs, which are never replaced");
}

Destination OutputGuard::claim(const std::string& path) {
    Destination destination(path);
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) {
        if (const auto [earlier, isNew] = m_outputPlaces.emplace(destination.m_place, path); !isNew)
            refuseSecondOutput(path, earlier->second);
    } else if (!S_ISCHR(status.st_mode)) { // a terminal or /dev/null takes any number of outputs
        if (const auto [earlier, isNew] = m_outputFiles.emplace(FileId(status.st_dev, status.st_ino), path); !isNew)
            refuseSecondOutput(path, earlier->second);
        spareInputs();
        if (!destination.m_isStream && takesWhatIsPrinted(status))
            throw Error({.file = path,
                         .cause = "what the command prints goes to this file too",
                         .remedy = "choose another name, or /dev/stdout to add to it"});
    }
    if (destination.m_descriptor || !S_ISFIFO(status.st_mode)) // a named pipe's reader would take the close for the end
        const OutputFile trial(destination);
    return destination;
}

std::optional<Destination> OutputGuard::claimIfGiven(const std::string& path) {
    return path.empty() ? std::nullopt : std::optional(claim(path));
}

void OutputGuard::claimFolder(const std::string& path) {
    std::error_code ignored;
    const std::string folder = std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored) / "";
    for (const auto& [place, earlier] : m_outputPlaces)
        if (folder.starts_with(place + "/"))
            refuseSecondOutput(path, earlier);
    createFolder(path);
}

} // namespace ts
