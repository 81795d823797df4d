#include "core/base/OutputFile.h"

#include "core/base/Error.h"
#include "core/base/PartFiles.h"

#include <atomic>
#include <cerrno>
#include <filesystem>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace ts {
namespace {

void refuseInput(const std::string& path, const struct stat& existing, const std::vector<std::string>& inputs) {
    for (const std::string& input : inputs) {
        struct stat other{};
        if (::stat(input.c_str(), &other) == 0 && other.st_dev == existing.st_dev && other.st_ino == existing.st_ino)
            throw Error({.file = path,
                         .cause = "this is one of the inputs, which are never replaced",
                         .remedy = "choose another name"});
    }
}

} // namespace

OutputFile::OutputFile(std::string path, const std::vector<std::string>& inputs)
    : m_path(std::move(path)), m_destination(m_path) {
    struct stat existing{};
    const bool exists = ::stat(m_path.c_str(), &existing) == 0;
    if (exists) {
        refuseInput(m_path, existing, inputs);
        if (!S_ISREG(existing.st_mode)) {
            m_file = std::fopen(m_path.c_str(), "wbe");
            if (!m_file)
                fail(errno);
            return;
        }
        std::error_code ignored; // a link is written through, not replaced
        if (const auto resolved = std::filesystem::canonical(m_path, ignored); !resolved.empty())
            m_destination = resolved;
    }
    static std::atomic<unsigned> serial = 0;
    do {
        m_temporary = std::filesystem::path(m_destination).parent_path() /
                      (".tensorscope-" + std::to_string(::getpid()) + "-" + std::to_string(serial++) + ".part");
        m_file = std::fopen(m_temporary.c_str(), "wbxe");
    } while (!m_file && errno == EEXIST);
    if (!m_file)
        fail(errno);
    trackPartFile(m_temporary);
    if (exists)
        ::fchmod(::fileno(m_file), existing.st_mode & 0777U);
}

OutputFile::~OutputFile() {
    if (m_file)
        std::fclose(m_file);
    if (!m_temporary.empty())
        ::unlink(m_temporary.c_str());
    untrackPartFile(m_temporary);
}

void OutputFile::check(const std::string& path, const std::vector<std::string>& inputs) {
    std::error_code absent;
    if (!std::filesystem::is_fifo(path, absent)) // its reader would take the close for the end
        const OutputFile trial(path, inputs);
}

void OutputFile::write(std::string_view data) {
    if (std::fwrite(data.data(), 1, data.size(), m_file) != data.size())
        fail(errno);
    m_position += data.size();
}

void OutputFile::writeAt(std::uint64_t offset, std::string_view data) {
    if (std::exchange(m_position, offset) != offset && ::fseeko(m_file, static_cast<off_t>(offset), SEEK_SET) != 0)
        fail(errno);
    write(data);
}

void OutputFile::flush() {
    if (std::fflush(m_file) != 0)
        fail(errno);
}

void OutputFile::commit() {
    const bool renames = !m_temporary.empty();
    if (std::fflush(m_file) != 0 || (renames && ::fsync(::fileno(m_file)) != 0))
        fail(errno);
    if (std::fclose(std::exchange(m_file, nullptr)) != 0)
        fail(errno);
    if (renames && std::rename(m_temporary.c_str(), m_destination.c_str()) != 0)
        fail(errno);
    untrackPartFile(std::exchange(m_temporary, {}));
}

void OutputFile::fail(int errorNumber) const {
    throw Error({.file = m_path, .cause = "cannot write: " + systemCause(errorNumber)});
}

void writeWholeFile(const std::string& path, std::string_view content, const std::vector<std::string>& inputs) {
    OutputFile file(path, inputs);
    file.write(content);
    file.commit();
}

void createFolder(const std::string& path) {
    std::error_code error;
    std::filesystem::create_directories(path, error);
    if (error)
        throw Error({.file = path, .cause = "cannot create the folder: " + systemCause(error.value())});
}

} // namespace ts
