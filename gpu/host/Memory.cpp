#include "gpu/host/Memory.h"

#include "gpu/Cuda.h"

namespace ts::gpu {

void check(cudaError_t status, const char* action) {
    if (status != cudaSuccess)
        throw CudaError(std::string("cannot ") + action + ": " + cudaGetErrorString(status));
}

std::byte* Buffer::reserve(std::size_t bytes) {
    bytes += 64;
    if (bytes > m_capacity) {
        release();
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

void waitFor(cudaStream_t stream) {
    check(cudaStreamSynchronize(stream), "finish the work");
}

void copyNow(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
    check(cudaMemcpyAsync(to, from, bytes, kind, stream), "copy");
    waitFor(stream);
}

void clearNow(void* data, std::size_t bytes, cudaStream_t stream) {
    check(cudaMemsetAsync(data, 0, bytes, stream), "clear memory");
    waitFor(stream);
}

} // namespace ts::gpu
