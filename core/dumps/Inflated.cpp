#include "core/dumps/Inflated.h"

#include "core/base/Error.h"
#include "core/base/LruCache.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <atomic>
#include <vector>

namespace ts {
namespace {

constexpr std::uint64_t blockSize = 1 << 18;

/// The decoder at the start of a block. ISA-L keeps its window inside the state, so a copy resumes where it stood.
struct Decoder {
    inflate_state state;
    std::uint64_t packedOffset;
    std::uint32_t crc;
};

/// A stream's serial number and the index of a block in it.
using Key = std::pair<std::uint64_t, std::uint64_t>;

LruCache<Key, std::string>& blocks() {
    static LruCache<Key, std::string> cache(256); // 64 MiB
    return cache;
}

LruCache<Key, Decoder>& snapshots() {
    static LruCache<Key, Decoder> cache(512); // 43 MiB
    return cache;
}

class Inflated final : public Bytes {
public:
    Inflated(BytesPtr packed, std::uint64_t size, std::uint32_t crc, std::string place)
        : m_packed(std::move(packed)), m_size(size), m_crc(crc), m_place(std::move(place)) {}

    std::uint64_t size() const override { return m_size; }
    const std::string& path() const override { return m_packed->path(); }
    void checkUnchanged() const override { m_packed->checkUnchanged(); }
    bool isCompressed() const override { return true; }

private:
    void readInside(std::uint64_t offset, std::size_t count, void* out) const override {
        for (std::size_t done = 0; done < count;) {
            const auto block = blockAt((offset + done) / blockSize);
            done += block->copy(static_cast<char*>(out) + done, count - done, (offset + done) % blockSize);
        }
    }

    std::shared_ptr<const std::string> blockAt(std::uint64_t wanted) const {
        if (auto block = blocks().find({m_serial, wanted}))
            return block;
        const std::lock_guard lock(m_mutex);
        if (auto block = blocks().find({m_serial, wanted}))
            return block;

        std::uint64_t index = wanted;
        std::shared_ptr<const Decoder> snapshot;
        for (; index > 0; --index) {
            snapshot = index == m_latestIndex ? m_latest.lock() : snapshots().find({m_serial, index});
            if (snapshot)
                break;
        }
        const auto decoder = snapshot ? std::make_shared<Decoder>(*snapshot) : std::make_shared<Decoder>();
        if (!snapshot)
            isal_inflate_init(&decoder->state);

        const std::uint64_t spacing = std::max<std::uint64_t>(8, m_size / blockSize / 128);
        std::shared_ptr<const std::string> block;
        for (; index <= wanted; ++index) {
            if (index > 0 && index % spacing == 0)
                snapshots().insert({m_serial, index}, std::make_shared<Decoder>(*decoder));
            block = std::make_shared<std::string>(inflateBlock(*decoder, index));
            blocks().insert({m_serial, index}, block);
        }
        if (index * blockSize < m_size)
            keepLatest(decoder, index);
        return block;
    }

    /// The decoder that a sequential read goes on with has its own small cache, so that it does not evict snapshots.
    void keepLatest(const std::shared_ptr<const Decoder>& decoder, std::uint64_t index) const {
        static LruCache<const Decoder*, Decoder> recent(32);
        recent.insert(decoder.get(), decoder);
        m_latest = decoder;
        m_latestIndex = index;
    }

    std::string inflateBlock(Decoder& decoder, std::uint64_t index) const {
        std::string block(std::min(blockSize, m_size - index * blockSize), '\0');
        auto* const out = reinterpret_cast<std::uint8_t*>(block.data());
        inflate_state& state = decoder.state;
        state.next_out = out;
        state.avail_out = static_cast<std::uint32_t>(block.size());
        std::vector<std::uint8_t> input;
        while (state.avail_out > 0) {
            input.resize(std::min<std::uint64_t>(1 << 16, m_packed->size() - decoder.packedOffset));
            m_packed->read(decoder.packedOffset, input.size(), input.data());
            state.next_in = input.data();
            state.avail_in = static_cast<std::uint32_t>(input.size());
            const std::uint32_t wanted = state.avail_out;
            const int status = isal_inflate(&state);
            decoder.packedOffset += input.size() - state.avail_in;
            if (status < 0 || (state.avail_out == wanted && state.avail_in == input.size()))
                fail("its compressed data is invalid or ends early");
        }
        decoder.crc = crc32_gzip_refl(decoder.crc, out, block.size());
        if (index * blockSize + block.size() == m_size && decoder.crc != m_crc)
            fail("its CRC does not match its data");
        return block;
    }

    [[noreturn]] void fail(const std::string& cause) const {
        checkUnchanged();
        throwDamaged(path(), m_place, cause);
    }

    static std::uint64_t nextSerial() {
        static std::atomic<std::uint64_t> serial = 0;
        return ++serial;
    }

    BytesPtr m_packed;
    std::uint64_t m_size;
    std::uint32_t m_crc;
    std::string m_place;
    std::uint64_t m_serial = nextSerial();
    mutable std::mutex m_mutex;
    mutable std::weak_ptr<const Decoder> m_latest;
    mutable std::uint64_t m_latestIndex = 0;
};

} // namespace

BytesPtr inflated(BytesPtr packed, std::uint64_t size, std::uint32_t crc, std::string place) {
    return std::make_shared<Inflated>(std::move(packed), size, crc, std::move(place));
}

} // namespace ts
