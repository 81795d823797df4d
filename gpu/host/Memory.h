#pragma once

#include "gpu/kernels/Launch.h"

#include <span>
#include <vector>

namespace ts::gpu {

/// Device or pinned host memory that grows on demand.
class Buffer {
public:
    enum class Place { Device, Pinned };

    explicit Buffer(Place place = Place::Device) : m_place(place) {}
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer() { release(); }

    /// Room for `bytes` and for the reads that run past them. Growing loses the content.
    std::byte* reserve(std::size_t bytes);
    std::byte* data() const { return static_cast<std::byte*>(m_data); }

private:
    void release();

    Place m_place;
    void* m_data = nullptr;
    std::size_t m_capacity = 0;
};

/// These three return once they are done.
void copyNow(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream);
void clearNow(void* data, std::size_t bytes, cudaStream_t stream);
void waitFor(cudaStream_t stream);

/// A table or a result of one call, in device memory. An empty one is null.
template <class T> class DeviceArray {
public:
    /// Zeros.
    DeviceArray(std::size_t count, cudaStream_t stream) : m_count(count), m_stream(stream) {
        if (count > 0)
            clearNow(m_buffer.reserve(count * sizeof(T)), count * sizeof(T), stream);
    }
    DeviceArray(const std::vector<T>& values, cudaStream_t stream) : m_count(values.size()), m_stream(stream) {
        if (m_count > 0)
            copyNow(m_buffer.reserve(m_count * sizeof(T)), values.data(), m_count * sizeof(T), cudaMemcpyHostToDevice,
                    stream);
    }

    T* data() const { return reinterpret_cast<T*>(m_buffer.data()); }
    /// Null stays null.
    T* from(std::size_t index) const { return m_count == 0 ? nullptr : data() + index; }

    std::vector<T> read() const { return read(0, m_count); }
    std::vector<T> read(std::size_t first, std::size_t count) const {
        std::vector<T> values(count);
        if (count > 0)
            copyNow(values.data(), data() + first, count * sizeof(T), cudaMemcpyDeviceToHost, m_stream);
        return values;
    }

private:
    Buffer m_buffer;
    std::size_t m_count;
    cudaStream_t m_stream;
};

} // namespace ts::gpu
