#pragma once

#include "gpu/kernels/Launch.h"

#include <list>

namespace ts::gpu {

/// Device or pinned host memory that grows on demand.
class Buffer {
public:
    enum class Place { Device, Pinned };

    explicit Buffer(Place place = Place::Device) : m_place(place) {}
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer() { release(); }

    /// Growing loses the content.
    std::byte* reserve(std::size_t bytes);
    std::byte* data() const { return static_cast<std::byte*>(m_data); }
    std::size_t capacity() const { return m_capacity; }

private:
    void release();

    Place m_place;
    void* m_data = nullptr;
    std::size_t m_capacity = 0;
};

/// Hands out the tables and results of one call. It keeps its memory for the next, as allocating and freeing are slow
/// and make the whole device wait.
class Arena {
public:
    explicit Arena(Buffer::Place place) : m_place(place) {}

    std::byte* take(std::size_t bytes);
    /// Ends all that was taken. No work on it may be in flight.
    void reset();

private:
    Buffer::Place m_place;
    /// The last is in use.
    std::list<Buffer> m_blocks;
    std::size_t m_usedOfLast = 0;
    std::size_t m_used = 0;
    std::size_t m_blockSize = std::size_t{4} << 20U;
};

void queueCopy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream);
void queueClearing(void* data, std::size_t bytes, cudaStream_t stream);
void waitFor(cudaStream_t stream);

} // namespace ts::gpu
