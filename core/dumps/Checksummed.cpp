#include "core/dumps/Checksummed.h"

#include "core/base/Error.h"

#include <isa-l/crc.h>
#include <zlib.h>

#include <atomic>
#include <map>
#include <mutex>
#include <vector>

namespace ts {
namespace {

class Checksummed final : public Bytes {
public:
    Checksummed(BytesPtr bytes, std::uint32_t crc, std::string place)
        : m_bytes(std::move(bytes)), m_crc(crc), m_place(std::move(place)) {}

    std::uint64_t size() const override { return m_bytes->size(); }
    const std::string& path() const override { return m_bytes->path(); }
    void checkUnchanged() const override { m_bytes->checkUnchanged(); }

private:
    enum class State { Open, Sound, Damaged };
    struct Stretch {
        std::uint64_t end;
        std::uint32_t crc;
    };
    using Range = std::pair<std::uint64_t, std::uint64_t>;

    void readInside(std::uint64_t offset, std::size_t count, void* out) const override {
        m_bytes->read(offset, count, out);
        if (m_state == State::Open)
            for (const auto& [start, end] : unseenIn(offset, offset + count))
                add(start, {end, crc32_gzip_refl(0, static_cast<std::uint8_t*>(out) + (start - offset), end - start)});
        if (m_state == State::Damaged) {
            checkUnchanged();
            throwDamaged(path(), m_place, "its CRC does not match its data");
        }
    }

    /// Each byte is handed to one reader alone.
    std::vector<Range> unseenIn(std::uint64_t start, std::uint64_t end) const {
        const std::lock_guard lock(m_mutex);
        std::vector<Range> unseen;
        auto next = m_claimed.upper_bound(start);
        if (next != m_claimed.begin() && std::prev(next)->second >= start)
            --next;
        Range joined(start, end);
        for (; next != m_claimed.end() && next->first <= end; next = m_claimed.erase(next)) {
            if (next->first > start)
                unseen.emplace_back(start, next->first);
            start = std::max(start, next->second);
            joined = {std::min(joined.first, next->first), std::max(joined.second, next->second)};
        }
        if (start < end)
            unseen.emplace_back(start, end);
        m_claimed.insert(joined);
        return unseen;
    }

    void add(std::uint64_t start, Stretch stretch) const {
        constexpr std::size_t mostStretches = 4096;
        const std::lock_guard lock(m_mutex);
        if (m_state != State::Open)
            return;
        const auto append = [](Stretch& first, const Stretch& second) {
            first = {second.end, static_cast<std::uint32_t>(crc32_combine(
                                     first.crc, second.crc, static_cast<z_off_t>(second.end - first.end)))};
        };
        if (const auto later = m_summed.extract(stretch.end))
            append(stretch, later.mapped());
        if (const auto next = m_summed.lower_bound(start);
            next != m_summed.begin() && std::prev(next)->second.end == start)
            append(std::prev(next)->second, stretch);
        else
            m_summed.emplace(start, stretch);

        if (const auto& [first, whole] = *m_summed.begin(); first == 0 && whole.end == size())
            settle(whole.crc);
        else if (m_summed.size() > mostStretches) // reads across the rows of a matrix
            settle(crcOf(*m_bytes, size()));
    }

    void settle(std::uint32_t found) const {
        m_state = found == m_crc ? State::Sound : State::Damaged;
        m_claimed.clear();
        m_summed.clear();
    }

    BytesPtr m_bytes;
    std::uint32_t m_crc;
    std::string m_place;
    mutable std::atomic<State> m_state = State::Open;
    mutable std::mutex m_mutex;
    /// By their starts: the ends of the ranges that a reader has taken on, and the ranges whose sums are in.
    mutable std::map<std::uint64_t, std::uint64_t> m_claimed;
    mutable std::map<std::uint64_t, Stretch> m_summed;
};

} // namespace

std::uint32_t crcOf(const Bytes& bytes, std::uint64_t count) {
    constexpr std::uint64_t step = 1 << 18;
    std::uint32_t crc = 0;
    for (std::uint64_t offset = 0; offset < count; offset += step) {
        const std::string part = bytes.read(offset, std::min(step, count - offset));
        crc = crc32_gzip_refl(crc, reinterpret_cast<const std::uint8_t*>(part.data()), part.size());
    }
    return crc;
}

BytesPtr checksummed(BytesPtr bytes, std::uint32_t crc, std::string place) {
    return std::make_shared<Checksummed>(std::move(bytes), crc, std::move(place));
}

} // namespace ts
