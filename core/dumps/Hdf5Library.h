#pragma once

#include "core/dumps/FileIndex.h"

#include <hdf5.h>

#include <array>
#include <functional>
#include <mutex>
#include <optional>
#include <sys/types.h>
#include <utility>

namespace ts::hdf5 {

/// Held around every use of libhdf5, which may be built without locks of its own.
std::unique_lock<std::recursive_mutex> lockLibrary();

/// Owns an identifier of any kind; false if the call that made it failed.
class Handle {
public:
    explicit Handle(hid_t id = H5I_INVALID_HID) : m_id(id) {}
    Handle(Handle&& other) noexcept : m_id(std::exchange(other.m_id, H5I_INVALID_HID)) {}
    Handle& operator=(Handle&& other) noexcept {
        std::swap(m_id, other.m_id);
        return *this;
    }
    ~Handle() {
        if (m_id >= 0)
            H5Idec_ref(m_id);
    }
    hid_t operator*() const { return m_id; }
    hid_t release() { return std::exchange(m_id, H5I_INVALID_HID); }
    explicit operator bool() const { return m_id >= 0; }

private:
    hid_t m_id;
};

/// Where an HDF5 file lies inside another file; of size 0 if it is a file of its own.
struct Window {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

struct File {
    /// Its content, whose path is the one that errors name.
    BytesPtr bytes;
    /// Where the library finds the same.
    std::string path;
    Window window;
    /// What keeps that path in being, if it is a temporary file.
    std::shared_ptr<void> keeper;
};

/// Finds the datasets. Throws an Error.
FileIndex readIndex(const File& file, const Control& control);

/// Opens a file to read, without locking out the job that writes it.
Handle tryToOpen(const std::string& path, const Window& window);
/// Has files that are opened with these access properties read through a window.
void lookThrough(hid_t access, const Window& window);

/// Runs `work` in a child process, where the library may crash or loop. Returns -1, with errno set, if there can be
/// none. Hold the lock. The child of a threaded process can take no lock that another thread may have held, so `work`
/// must not throw, and calls little but the library.
pid_t startChild(const std::function<void()>& work);
/// Ends this child after so much more processor time, so that a slow disk is not taken for a loop.
void restartWatchdog(long seconds);
/// Waits for a child. Nothing if its work ended well.
std::optional<std::string> causeOfDeath(pid_t child);

/// Access properties under which a link to another file fails to open.
Handle accessWithinFile(hid_t propertyClass);

/// The dtype of a dataset and the type to ask the library for.
struct Element {
    DType type;
    Handle memoryType;
    /// The library does not convert 2-byte floats for us.
    bool swapsBytes = false;
};
/// Nothing for a type that we do not read.
std::optional<Element> elementOf(hid_t dataset);

/// What the child process finds at one name of a file.
struct Listed {
    /// After one of the last two, nothing more is listed, and `name` is the place of the trouble.
    enum Kind : std::uint8_t { Dataset, Link, NoNumbers, UnreadNumbers, DamagedFile, RefusedFile };

    struct Facts {
        Kind kind = Dataset;
        DType type = DType::F32;
        /// Negative if the library cannot tell.
        int rank = 0;
        std::array<hsize_t, H5S_MAX_RANK> extents{};
        bool isChunked = false;
        bool swapsBytes = false;
        /// Where its values lie as plain bytes, if they do. The library then need not touch them.
        haddr_t offset = HADDR_UNDEF;
        hsize_t storedBytes = 0;
    };

    Facts facts;
    std::string name;
    /// Why it is no Dataset.
    std::string why;
};

/// These two are for the child process.
std::vector<Listed> list(const std::string& path, const Window& window);
Listed describe(hid_t dataset);

/// Has the child process list a file. Throws an Error if the library crashes or loops on it. Hold the lock.
std::vector<Listed> listByChild(const File& file);
/// The same for several files, up to the first that gives any trouble.
std::vector<std::vector<Listed>> listSoundFiles(const std::vector<std::string>& paths);
/// Its list, if it is one of some ExpectedFiles and is sound. Hold the lock.
std::optional<std::vector<Listed>> listedAhead(const File& file);
/// A lazy tensor whose values the library reads in the child process. Hold the lock.
TensorPtr readByChild(DType type, Shape shape, File file, std::string name, bool chunked);

} // namespace ts::hdf5
