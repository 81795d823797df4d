#include "core/base/Bytes.h"

#include "core/base/Error.h"

namespace ts {
namespace {

class Slice final : public Bytes {
public:
    Slice(BytesPtr whole, std::uint64_t offset, std::uint64_t count)
        : m_whole(std::move(whole)), m_offset(offset), m_count(count) {}
    std::uint64_t size() const override { return m_count; }
    const std::string& path() const override { return m_whole->path(); }
    void checkUnchanged() const override { m_whole->checkUnchanged(); }
    bool isCompressed() const override { return m_whole->isCompressed(); }

private:
    void readInside(std::uint64_t offset, std::size_t count, void* out) const override {
        m_whole->read(m_offset + offset, count, out);
    }

    BytesPtr m_whole;
    std::uint64_t m_offset;
    std::uint64_t m_count;
};

class Memory final : public Bytes {
public:
    Memory(std::string content, std::string path) : m_content(std::move(content)), m_path(std::move(path)) {}
    std::uint64_t size() const override { return m_content.size(); }
    const std::string& path() const override { return m_path; }

private:
    void readInside(std::uint64_t offset, std::size_t count, void* out) const override {
        std::memcpy(out, m_content.data() + offset, count);
    }

    std::string m_content;
    std::string m_path;
};

} // namespace

void Bytes::require(std::uint64_t offset, std::uint64_t count, std::string_view what) const {
    const std::uint64_t total = size();
    if (offset > total || count > total - offset) // a sum could wrap
        throwDamaged(path(), std::string(what) + (what.empty() ? "" : ", ") + "byte " + std::to_string(offset),
                     std::to_string(count) + " bytes are needed but " +
                         std::to_string(offset > total ? 0 : total - offset) + " remain");
}

void Bytes::read(std::uint64_t offset, std::size_t count, void* out) const {
    require(offset, count, {});
    if (count > 0)
        readInside(offset, count, out);
}

std::string Bytes::read(std::uint64_t offset, std::uint64_t count) const {
    require(offset, count, {});
    std::string result(count, '\0');
    read(offset, count, result.data());
    return result;
}

BytesPtr slice(const BytesPtr& whole, std::uint64_t offset, std::uint64_t count, std::string_view what) {
    whole->require(offset, count, what);
    return std::make_shared<Slice>(whole, offset, count);
}

BytesPtr bytesInMemory(std::string content, std::string path) {
    return std::make_shared<Memory>(std::move(content), std::move(path));
}

} // namespace ts
