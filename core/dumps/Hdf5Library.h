#pragma once

#include "core/dumps/FileIndex.h"

#include <hdf5.h>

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

/// How deeply groups may nest.
inline constexpr std::size_t mostDepth = 500;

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

/// Throws an Error if the library crashes or loops on the file's structure. Hold the lock.
void requireSurvivable(const File& source);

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

/// A lazy tensor whose values the library reads in a child process. Hold the lock.
TensorPtr readByChild(DType type, Shape shape, File file, std::string name, bool chunked);

/// A lazy tensor for the open `dataset`, which lies at `name` in `source`. Throws Unsupported.
TensorPtr datasetTensor(const File& source, const std::string& name, hid_t dataset);

/// Closes the datasets kept open for reading. Until then the library would serve a rewritten file from its old state.
void closeCachedDatasets();

} // namespace ts::hdf5
