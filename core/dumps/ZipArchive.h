#pragma once

#include "core/base/ByteReader.h"

#include <vector>

namespace ts {

/// The central directory of a zip file. Local headers are not trusted for sizes, which torch leaves 0 there.
class ZipArchive {
public:
    struct Member {
        std::string name;
        std::uint16_t flags = 0;
        std::uint16_t method = 0;
        std::uint32_t crc = 0;
        std::uint64_t packedSize = 0;
        std::uint64_t size = 0;
        std::uint64_t headerOffset = 0;
    };

    /// `file` must outlive the archive; what open() returns need not.
    explicit ZipArchive(ByteReader& file);

    /// In stored order.
    const std::vector<Member>& members() const { return m_members; }
    const Member* find(std::string_view name) const;
    /// The member's bytes, inflated on demand.
    BytesPtr open(const Member& member) const { return openMember(member, false); }
    /// The same, but the CRC of a stored member is checked too.
    BytesPtr openChecked(const Member& member) const;
    /// The same as open() for a member that is about to be read: a small one is copied from the reader's buffer, to
    /// save a system call.
    BytesPtr openToRead(const Member& member) const { return openMember(member, true); }
    /// Where its packed bytes lie in the file.
    std::uint64_t startOf(const Member& member) const;

private:
    BytesPtr openMember(const Member& member, bool mayCopy) const;

    ByteReader& m_file;
    std::vector<Member> m_members;
    std::vector<const Member*> m_byName;
};

/// Where each archive ends in a file of one or more, end to end.
std::vector<std::uint64_t> zipEnds(ByteReader& file);

} // namespace ts
