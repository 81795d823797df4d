#include "core/tensor/Bands.h"

#include "core/base/LruCache.h"

#include <algorithm>
#include <atomic>
#include <cstring>

namespace ts {
namespace {

/// By the serial number of their Bands, and their first element.
LruCache<std::pair<std::uint64_t, Index>, std::vector<std::byte>>& recentBands() {
    static LruCache<std::pair<std::uint64_t, Index>, std::vector<std::byte>> cache(4);
    return cache;
}

std::uint64_t nextBandsSerial() {
    static std::atomic<std::uint64_t> serial = 0;
    return ++serial;
}

} // namespace

Bands::Bands(const Tensor& tensor, Index stride, bool isCompressed) : m_tensor(tensor), m_serial(nextBandsSerial()) {
    constexpr Index worthARead = 1024;
    const auto size = static_cast<Index>(sizeOf(tensor.type()));
    const Index most = (isCompressed ? 64 << 20 : 32 << 20) / size;
    if (stride <= 1 || stride > most / 2 || tensor.count() * size < 16 << 20)
        return;
    const Index rows = isCompressed ? most / stride : std::min(most / stride, worthARead / size);
    m_length = rows * stride >= 1 << 22 ? rows * stride : 0;
}

void Bands::readRange(Index first, Index count, std::byte* out) const {
    if (m_length == 0 || count < 1 << 18)
        return m_tensor.Tensor::readRange(first, count, out);
    const std::size_t size = sizeOf(m_tensor.type());
    const std::lock_guard lock(m_mutex);
    while (count > 0) {
        const Index start = first / m_length * m_length;
        const Index length = std::min(m_length, m_tensor.count() - start);
        auto band = recentBands().find({m_serial, start});
        if (!band) {
            // The band before the last is done with, and its memory is far cheaper than fresh pages.
            auto values = std::const_pointer_cast<std::vector<std::byte>>(recentBands().take({m_serial, m_latest[0]}));
            values = values ? values : std::make_shared<std::vector<std::byte>>();
            m_latest = {m_latest[1], start};
            values->resize(length * size);
            m_tensor.Tensor::readRange(start, length, values->data());
            band = recentBands().insert({m_serial, start}, values);
        }
        const Index taken = std::min(count, start + length - first);
        std::memcpy(out, band->data() + (first - start) * size, taken * size);
        out += taken * size;
        first += taken;
        count -= taken;
    }
}

} // namespace ts
