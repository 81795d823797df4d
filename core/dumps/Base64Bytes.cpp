#include "core/dumps/Base64Bytes.h"

#include "core/base/Error.h"

#include <openssl/evp.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace ts {
namespace {

class Base64Bytes final : public Bytes {
public:
    explicit Base64Bytes(BytesPtr text) : m_text(std::move(text)) {
        if (m_text->size() == 0 || m_text->size() % 4 != 0)
            refuse();
        m_size = m_text->size() / 4 * 3 - std::ranges::count(m_text->read(m_text->size() - 2, 2), '=');
    }

    std::uint64_t size() const override { return m_size; }
    const std::string& path() const override { return m_text->path(); }
    void checkUnchanged() const override { m_text->checkUnchanged(); }

private:
    [[noreturn]] void refuse() const { throwDamaged(path(), {}, "an array's text is not base64"); }

    void readInside(std::uint64_t offset, std::size_t count, void* out) const override {
        std::vector<unsigned char> bytes;
        for (std::size_t done = 0, length = 0; done < count; done += length) {
            length = std::min<std::size_t>(count - done, 1 << 16);
            const std::size_t skipped = (offset + done) % 3;
            bytes.resize((skipped + length + 2) / 3 * 3);
            const std::string text = m_text->read((offset + done) / 3 * 4, bytes.size() / 3 * 4);
            if (std::cmp_not_equal(EVP_DecodeBlock(bytes.data(), reinterpret_cast<const unsigned char*>(text.data()),
                                                   static_cast<int>(text.size())),
                                   bytes.size()))
                refuse();
            std::memcpy(static_cast<char*>(out) + done, &bytes[skipped], length);
        }
    }

    BytesPtr m_text;
    std::uint64_t m_size = 0;
};

} // namespace

BytesPtr base64Bytes(BytesPtr text) {
    return std::make_shared<Base64Bytes>(std::move(text));
}

} // namespace ts
