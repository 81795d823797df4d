#include "core/base/OutputFile.h"

#include "core/base/Error.h"
#include "core/base/InputFile.h"
#include "core/base/PartFiles.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <fcntl.h>
#include <filesystem>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace ts {

OutputFile::OutputFile(Destination destination) : m_destination(std::move(destination)) {
    if (m_destination.m_isStream) {
        openStream();
        return;
    }
    openTemporary(std::filesystem::path(m_destination.m_place).parent_path());
    if (struct stat existing{}; ::stat(m_destination.m_place.c_str(), &existing) == 0)
        ::fchmod(::fileno(m_file.get()), existing.st_mode & 0777U);
}

OutputFile::~OutputFile() {
    if (!m_temporary.empty())
        ::unlink(m_temporary.c_str());
    untrackPartFile(m_temporary);
}

void OutputFile::openStream() {
    if (const std::optional<int> descriptor = m_destination.m_descriptor) {
        // Those that this program opened for itself close on exec, and those that it was given do not.
        if (::fcntl(*descriptor, F_GETFD) != 0 || (::fcntl(*descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY)
            fail(EBADF);
        // A copy shares the position, so that what is printed later follows this and does not overwrite it.
        ::lseek(*descriptor, 0, SEEK_END);
        m_file.reset(::fdopen(::fcntl(*descriptor, F_DUPFD_CLOEXEC, 0), "wb"));
    } else {
        m_file.reset(std::fopen(m_destination.m_place.c_str(), "abe"));
    }
    if (!m_file)
        fail(errno);
}

void OutputFile::openTemporary(const std::string& folder) {
    static std::atomic<unsigned> serial = 0;
    do {
        m_temporary = folder + "/.tensorscope-" + std::to_string(::getpid()) + "-" + std::to_string(serial++) + ".part";
        m_file.reset(std::fopen(m_temporary.c_str(), "wbxe"));
    } while (!m_file && errno == EEXIST);
    if (!m_file)
        fail(errno);
    trackPartFile(m_temporary);
}

const std::string& OutputFile::seekablePath() {
    if (m_temporary.empty()) {
        m_stream = std::move(m_file);
        openTemporary(std::filesystem::temp_directory_path());
        ::fchmod(::fileno(m_file.get()), 0600);
    }
    return m_temporary;
}

void OutputFile::write(std::string_view data) {
    if (std::fwrite(data.data(), 1, data.size(), m_file.get()) != data.size())
        fail(errno);
    m_position += data.size();
}

void OutputFile::writeAt(std::uint64_t offset, std::string_view data) {
    if (offset == m_position)
        return write(data);
    if (m_temporary.empty())
        fail(ESPIPE);
    flush();
    for (ssize_t done = 0; !data.empty(); data.remove_prefix(done), offset += done)
        if (done = ::pwrite(::fileno(m_file.get()), data.data(), data.size(), static_cast<off_t>(offset)); done < 0)
            fail(errno);
}

void OutputFile::flush() {
    if (std::fflush(m_file.get()) != 0)
        fail(errno);
}

void OutputFile::copyToStream() {
    constexpr std::uint64_t step = 1U << 20U;
    flush();
    m_file = std::move(m_stream);
    const BytesPtr waiting = openInputFile(m_temporary);
    for (std::uint64_t at = 0; at < waiting->size(); at += step)
        write(waiting->read(at, std::min(step, waiting->size() - at)));
}

void OutputFile::commit() {
    if (m_stream)
        copyToStream();
    flush();
    const bool renames = !m_destination.m_isStream;
    if ((renames && ::fsync(::fileno(m_file.get())) != 0) || std::fclose(m_file.release()) != 0)
        fail(errno);
    if (!renames)
        return;
    if (std::rename(m_temporary.c_str(), m_destination.m_place.c_str()) != 0)
        fail(errno);
    untrackPartFile(std::exchange(m_temporary, {}));
}

void OutputFile::fail(int errorNumber) const {
    throw Error({.file = path(),
                 .cause = "cannot write: " + systemCause(errorNumber),
                 .remedy = m_stream ? "check the temporary folder, where this output waits until it is whole" : ""});
}

void writeWholeFile(const Destination& destination, std::string_view content) {
    OutputFile file(destination);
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
