#pragma once

#include "core/base/Bytes.h"
#include "core/tensor/Tensor.h"

#include <hdf5.h>

#include <mutex>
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

/// Opens a file to read, without locking out the job that writes it.
Handle tryToOpen(const std::string& path);
/// The same, but throws an Error.
Handle openFile(const std::string& path);

/// Throws an Error if the library crashes or loops on the file's structure or first values. Hold the lock.
void requireSurvivable(const std::string& path);

/// Access properties under which a link to another file fails to open.
Handle accessWithinFile(hid_t propertyClass);

/// A lazy tensor for the open `dataset`, which lies at `name` in `file`. Throws Unsupported.
TensorPtr datasetTensor(BytesPtr file, const std::string& name, hid_t dataset);

/// Closes the datasets kept open for reading. Until then the library would serve a rewritten file from its old state.
void closeCachedDatasets();

} // namespace ts::hdf5
