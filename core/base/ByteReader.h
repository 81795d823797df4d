#pragma once

#include "core/base/Bytes.h"

namespace ts {

/// A buffered cursor over Bytes, for headers and indexes. Every read is checked against the end. One thread at a time.
class ByteReader {
public:
    /// `what` names the structure in errors and must outlive the reader.
    explicit ByteReader(BytesPtr bytes, std::string_view what = {}) : m_bytes(std::move(bytes)), m_what(what) {}

    const BytesPtr& bytes() const { return m_bytes; }
    const std::string& path() const { return m_bytes->path(); }
    std::uint64_t size() const { return m_bytes->size(); }
    std::uint64_t position() const { return m_position; }
    std::uint64_t remaining() const { return m_position < size() ? size() - m_position : 0; }

    void describeAs(std::string_view what) { m_what = what; }
    void seek(std::uint64_t position) { m_position = position; }
    void skip(std::uint64_t count);

    /// The bytes at `offset`, valid until the next read. The position stays.
    std::string_view at(std::uint64_t offset, std::uint64_t count);
    /// The next bytes, valid until the next read.
    std::string_view take(std::uint64_t count);
    template <class T> T number() { return load<T>(take(sizeof(T)).data()); }

    /// Throws the error for a damaged file, at the present position.
    [[noreturn]] void fail(const std::string& cause) const;

private:
    BytesPtr m_bytes;
    std::string_view m_what;
    std::uint64_t m_position = 0;
    /// The start of a file is kept apart, as formats come back to it after reading an index at the end.
    std::string m_head;
    std::string m_window;
    std::uint64_t m_windowOffset = 0;
};

} // namespace ts
