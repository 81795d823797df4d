#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

namespace ts {

static_assert(std::endian::native == std::endian::little, "values are copied from little-endian files as they are");

/// Read-only bytes with random access from any thread: a file, a part of one, or a compressed member of one.
class Bytes {
public:
    virtual ~Bytes() = default;

    virtual std::uint64_t size() const = 0;
    /// The file that errors name.
    virtual const std::string& path() const = 0;
    /// Throws if the file behind the bytes was deleted or written to since it was opened.
    virtual void checkUnchanged() const {}
    /// Whether a read of a few bytes may cost as much as one of many.
    virtual bool isCompressed() const { return false; }

    /// Fills `out`, or throws an Error that calls the file truncated or damaged.
    void read(std::uint64_t offset, std::size_t count, void* out) const;
    /// The same, checking the range before it allocates.
    std::string read(std::uint64_t offset, std::uint64_t count) const;
    /// The first `count` bytes, or all if there are fewer.
    std::string head(std::uint64_t count) const { return read(0, count < size() ? count : size()); }
    std::string readAll() const { return read(0, size()); }

    /// Throws unless the range lies inside. `what` names it in the error.
    void require(std::uint64_t offset, std::uint64_t count, std::string_view what) const;

protected:
    virtual void readInside(std::uint64_t offset, std::size_t count, void* out) const = 0;
};

using BytesPtr = std::shared_ptr<const Bytes>;

/// A range of `whole`, which must lie inside it.
BytesPtr slice(const BytesPtr& whole, std::uint64_t offset, std::uint64_t count, std::string_view what);
BytesPtr bytesInMemory(std::string content, std::string path = {});

/// The little-endian number at `at`, which need not be aligned.
template <class T> T load(const void* at) {
    T value;
    std::memcpy(&value, at, sizeof value);
    return value;
}

template <class T> void appendNumber(std::string& out, T value) {
    out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

} // namespace ts
