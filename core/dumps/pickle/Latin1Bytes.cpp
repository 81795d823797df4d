#include "core/dumps/pickle/Latin1Bytes.h"

#include "core/base/Error.h"

#include <algorithm>
#include <vector>

namespace ts::pickle {
namespace {

constexpr std::uint64_t pageSize = 1 << 16;

bool startsCharacter(unsigned char byte) {
    return (byte & 0xC0U) != 0x80;
}

class Latin1Bytes final : public Bytes {
public:
    explicit Latin1Bytes(BytesPtr utf8) : m_utf8(std::move(utf8)) {
        for (std::uint64_t page = 0; page * pageSize < m_utf8->size(); ++page) {
            const std::string text = readPage(page, 0);
            if (std::ranges::any_of(text, [](unsigned char byte) { return byte > 0xC3; }))
                throwDamaged(m_utf8->path(), {}, "an array's data is not Latin-1");
            m_before.push_back(m_before.back() + std::ranges::count_if(text, startsCharacter));
        }
    }

    std::uint64_t size() const override { return m_before.back(); }
    const std::string& path() const override { return m_utf8->path(); }
    void checkUnchanged() const override { m_utf8->checkUnchanged(); }

private:
    std::string readPage(std::uint64_t page, std::uint64_t extra) const {
        return m_utf8->read(page * pageSize, std::min(pageSize + extra, m_utf8->size() - page * pageSize));
    }

    void readInside(std::uint64_t offset, std::size_t count, void* out) const override {
        const std::uint64_t end = offset + count;
        for (std::uint64_t page = std::ranges::upper_bound(m_before, offset) - m_before.begin() - 1;
             m_before[page] < end; ++page) {
            const std::string text = readPage(page, 1); // the last character may end on the next page
            std::uint64_t position = m_before[page];
            for (std::size_t i = 0; i < std::min(text.size(), pageSize) && position < end; ++i) {
                const auto byte = static_cast<unsigned char>(text[i]);
                if (startsCharacter(byte) && position++ >= offset)
                    static_cast<unsigned char*>(out)[position - 1 - offset] =
                        byte < 0x80 ? byte : static_cast<unsigned char>(byte << 6U | (text[i + 1] & 0x3F));
            }
        }
    }

    BytesPtr m_utf8;
    /// The number of characters before each page, and then in all.
    std::vector<std::uint64_t> m_before{0};
};

} // namespace

BytesPtr latin1Bytes(BytesPtr utf8) {
    return std::make_shared<Latin1Bytes>(std::move(utf8));
}

} // namespace ts::pickle
