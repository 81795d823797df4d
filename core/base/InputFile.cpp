#include "core/base/InputFile.h"

#include "core/base/Error.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <filesystem>
#include <mutex>

namespace ts {
namespace {

class Descriptor {
public:
    explicit Descriptor(int number) : m_number(number) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { ::close(m_number); }
    int number() const { return m_number; }

private:
    int m_number;
};

using DescriptorPtr = std::shared_ptr<Descriptor>;

/// Keeps the newest descriptors open. The list is short enough for the kernel's first descriptor table, whose growth
/// stalls a threaded process for milliseconds.
void keepOpen(DescriptorPtr descriptor) {
    static std::mutex mutex;
    static std::array<DescriptorPtr, 32> recent;
    static const std::size_t kept = std::clamp<long>(::sysconf(_SC_OPEN_MAX) / 4, 1, std::ssize(recent));
    static std::size_t next = 0;
    const std::lock_guard lock(mutex);
    std::swap(recent[next++ % kept], descriptor); // the oldest closes after the lock is released
}

/// Null on failure, with errno set. O_NONBLOCK keeps a named pipe from hanging us.
DescriptorPtr openDescriptor(const std::string& path) {
    const int number = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (number < 0)
        return nullptr;
    auto descriptor = std::make_shared<Descriptor>(number);
    keepOpen(descriptor);
    return descriptor;
}

class InputFile final : public Bytes {
public:
    explicit InputFile(std::string path) : m_path(std::move(path)) {
        if (std::array<char, PATH_MAX> folder; !m_path.starts_with('/') && ::getcwd(folder.data(), folder.size()))
            m_folder.append(folder.data()).append("/");
        const DescriptorPtr opened = openDescriptor(m_path);
        struct stat status{};
        if (!opened || ::fstat(opened->number(), &status) != 0)
            throw Error({.file = m_path, .cause = "cannot open: " + systemCause(errno)});
        if (!S_ISREG(status.st_mode))
            throw Error(
                {.file = m_path,
                 .cause = "not a regular file",
                 .remedy = S_ISDIR(status.st_mode) ? "name a file inside it" : "save the data to a file first"});
        m_size = status.st_size;
        m_inode = status.st_ino;
        m_modified = status.st_mtim;
        m_descriptor = opened;
    }

    std::uint64_t size() const override { return m_size; }
    const std::string& path() const override { return m_path; }

    void checkUnchanged() const override {
        struct stat status{};
        if (::fstat(descriptor()->number(), &status) != 0 || status.st_nlink == 0)
            throwChanged({}, "the file was deleted or replaced after it was opened");
        if (static_cast<std::uint64_t>(status.st_size) < m_size)
            throwChanged({}, "the file was truncated after it was opened");
        if (status.st_ino != m_inode || status.st_mtim.tv_sec != m_modified.tv_sec ||
            status.st_mtim.tv_nsec != m_modified.tv_nsec)
            throwChanged({}, "the file changed after it was opened");
    }

private:
    [[noreturn]] void throwChanged(const std::string& place, const std::string& cause) const {
        throw Error({.file = m_path, .place = place, .cause = cause, .remedy = "reload it"});
    }

    DescriptorPtr descriptor() const {
        const std::lock_guard lock(m_mutex);
        DescriptorPtr current = m_descriptor.lock();
        if (!current) {
            current = openDescriptor(m_folder + m_path);
            if (!current)
                throwChanged({}, "the file can no longer be opened: " + systemCause(errno));
            m_descriptor = current;
        }
        return current;
    }

    void readInside(std::uint64_t offset, std::size_t count, void* out) const override {
        const DescriptorPtr file = descriptor();
        for (std::size_t done = 0; done < count;) {
            const ssize_t got = ::pread(file->number(), static_cast<char*>(out) + done, count - done,
                                        static_cast<off_t>(offset + done));
            if (got > 0)
                done += got;
            else if (got == 0)
                throwChanged("byte " + std::to_string(offset + done), "the file was truncated after it was opened");
            else if (const int cause = errno; cause != EINTR)
                throw Error({.file = m_path,
                             .place = "byte " + std::to_string(offset + done),
                             .cause = "cannot read: " + systemCause(cause)});
        }
    }

    std::string m_path;
    /// Where a relative path starts. A Python program may change its folder before the file is opened again.
    std::string m_folder;
    std::uint64_t m_size = 0;
    ino_t m_inode = 0;
    timespec m_modified{};
    mutable std::mutex m_mutex;
    mutable std::weak_ptr<Descriptor> m_descriptor;
};

} // namespace

BytesPtr openInputFile(const std::string& path) {
    return std::make_shared<InputFile>(path);
}

bool isFolder(const std::string& path) {
    std::error_code unreachable;
    return std::filesystem::is_directory(path, unreachable);
}

std::string programBeside(const std::string& name) {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path() / name;
}

} // namespace ts
