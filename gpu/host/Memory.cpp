#include "gpu/host/Memory.h"

#include "gpu/Cuda.h"

#include <bit>

namespace ts::gpu {

void check(cudaError_t status, const char* action) {
    if (status != cudaSuccess)
        throw CudaError(std::string("cannot ") + action + ": " + cudaGetErrorString(status));
}

std::byte* Buffer::reserve(std::size_t bytes) {
    if (bytes > m_capacity) {
        release();
        // In steps, so that tensors of many sizes make it grow only a few times.
        const std::size_t step = std::clamp<std::size_t>(std::bit_ceil(bytes), 1 << 16, 32 << 20);
        bytes = (bytes + step - 1) / step * step;
        check(m_place == Place::Device ? cudaMalloc(&m_data, bytes) : cudaMallocHost(&m_data, bytes),
              m_place == Place::Device ? "allocate on the GPU" : "pin memory");
        m_capacity = bytes;
    }
    return data();
}

void Buffer::release() {
    // Freeing waits for the work that uses the memory. It fails only after an error that has been reported.
    if (m_capacity > 0)
        std::ignore = m_place == Place::Device ? cudaFree(m_data) : cudaFreeHost(m_data);
    m_data = nullptr;
    m_capacity = 0;
}

std::byte* Arena::take(std::size_t bytes) {
    constexpr std::size_t alignment = 256;
    bytes = (bytes + alignment - 1) / alignment * alignment;
    if (m_blocks.empty() || m_usedOfLast + bytes > m_blocks.back().capacity()) {
        m_usedOfLast = 0;
        m_blocks.emplace_back(m_place).reserve(std::max(bytes, m_blockSize));
    }
    m_used += bytes;
    m_usedOfLast += bytes;
    return m_blocks.back().data() + m_usedOfLast - bytes;
}

void Arena::reset() {
    if (m_blocks.size() > 1) { // a call like this one will then fit one block
        m_blockSize = std::max(m_blockSize, m_used);
        m_blocks.clear();
    }
    m_used = m_usedOfLast = 0;
}

void queueCopy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
    check(cudaMemcpyAsync(to, from, bytes, kind, stream), "copy");
}

void queueClearing(void* data, std::size_t bytes, cudaStream_t stream) {
    check(cudaMemsetAsync(data, 0, bytes, stream), "clear memory");
}

void waitFor(cudaStream_t stream) {
    check(cudaStreamSynchronize(stream), "finish the work");
}

} // namespace ts::gpu
