#include "core/dumps/ZipArchive.h"

#include "core/base/Error.h"
#include "core/dumps/Checksummed.h"
#include "core/dumps/Inflated.h"

#include <algorithm>

namespace ts {
namespace {

constexpr std::uint64_t endSize = 22;

template <class T> T field(std::string_view record, std::size_t offset) {
    return load<T>(record.data() + offset);
}

/// Of the archive that ends at `limit`, or shortly before it.
std::uint64_t findEnd(ByteReader& file, std::uint64_t limit) {
    for (const std::uint64_t reach : {std::uint64_t{1024}, 65535 + endSize}) {
        const std::uint64_t start = limit - std::min(limit, reach);
        const std::string_view tail = file.at(start, limit - start);
        if (tail.size() >= endSize)
            if (const std::size_t at = tail.rfind("PK\5\6", tail.size() - endSize); at != std::string_view::npos)
                return start + at;
    }
    throwDamaged(file.path(), "byte " + std::to_string(limit), "it ends before the zip directory");
}

struct Directory {
    std::uint64_t entries;
    std::uint64_t size;
    std::uint64_t offset;
};

Directory findDirectory(ByteReader& file) {
    const std::uint64_t endOffset = findEnd(file, file.size());
    if (endOffset >= 20 && file.at(endOffset - 20, 4) == "PK\6\7") {
        file.seek(field<std::uint64_t>(file.at(endOffset - 20, 20), 8));
        const std::string_view end = file.take(56);
        if (!end.starts_with("PK\6\6"))
            file.fail("the Zip64 end record is not where its locator says");
        return {field<std::uint64_t>(end, 32), field<std::uint64_t>(end, 40), field<std::uint64_t>(end, 48)};
    }
    const std::string_view end = file.at(endOffset, endSize);
    return {field<std::uint16_t>(end, 10), field<std::uint32_t>(end, 12), field<std::uint32_t>(end, 16)};
}

void applyZip64(std::string_view extra, ZipArchive::Member& member) {
    while (extra.size() >= 4) {
        std::string_view data = extra.substr(4, field<std::uint16_t>(extra, 2));
        const bool isZip64 = field<std::uint16_t>(extra, 0) == 1;
        extra.remove_prefix(4 + data.size());
        for (std::uint64_t* value : {&member.size, &member.packedSize, &member.headerOffset}) {
            if (isZip64 && *value == 0xFFFFFFFF && data.size() >= 8) {
                *value = field<std::uint64_t>(data, 0);
                data.remove_prefix(8);
            }
        }
    }
}

ZipArchive::Member readMember(ByteReader& file) {
    const std::string_view entry = file.take(46);
    if (!entry.starts_with("PK\1\2"))
        file.fail("a directory entry has no signature");
    ZipArchive::Member member{.flags = field<std::uint16_t>(entry, 8),
                              .method = field<std::uint16_t>(entry, 10),
                              .crc = field<std::uint32_t>(entry, 16),
                              .packedSize = field<std::uint32_t>(entry, 20),
                              .size = field<std::uint32_t>(entry, 24),
                              .headerOffset = field<std::uint32_t>(entry, 42)};
    const auto nameLength = field<std::uint16_t>(entry, 28);
    const auto extraLength = field<std::uint16_t>(entry, 30);
    const auto commentLength = field<std::uint16_t>(entry, 32);
    member.name = file.take(nameLength);
    applyZip64(file.take(extraLength), member);
    file.skip(commentLength);
    return member;
}

std::string_view memberName(const ZipArchive::Member* member) {
    return member->name;
}

} // namespace

std::vector<std::uint64_t> zipEnds(ByteReader& file) {
    constexpr std::uint64_t zip64Records = 56 + 20;
    std::vector<std::uint64_t> ends;
    for (std::uint64_t limit = file.size(); limit > 0;) {
        const std::uint64_t at = findEnd(file, limit);
        const std::string record(file.at(at, endSize));
        ends.push_back(ends.empty() ? std::min(at + endSize + field<std::uint16_t>(record, 20), limit) : limit);
        // An archive's offsets count from its own start, which shows in where its last records really lie.
        const bool isZip64 = at >= zip64Records && file.at(at - 20, 4) == "PK\6\7";
        const std::uint64_t claimed =
            isZip64 ? field<std::uint64_t>(file.at(at - 20, 20), 8)
                    : std::uint64_t{field<std::uint32_t>(record, 12)} + field<std::uint32_t>(record, 16);
        const std::uint64_t actual = isZip64 ? at - zip64Records : at;
        limit = claimed < actual && file.at(actual - claimed, 4) == "PK\3\4" ? actual - claimed : 0;
    }
    std::ranges::reverse(ends);
    return ends;
}

ZipArchive::ZipArchive(ByteReader& file) : m_file(file) {
    file.describeAs("zip directory");
    const Directory directory = findDirectory(file);
    file.bytes()->require(directory.offset, directory.size, "zip directory");
    file.seek(directory.offset);
    // The size counts too, as some writers let the 16-bit number of entries wrap.
    while (m_members.size() < directory.entries || file.position() + 46 <= directory.offset + directory.size)
        m_members.push_back(readMember(file));
    for (const Member& member : m_members)
        m_byName.push_back(&member);
    std::ranges::sort(m_byName, {}, memberName);
}

const ZipArchive::Member* ZipArchive::find(std::string_view name) const {
    const auto found = std::ranges::lower_bound(m_byName, name, {}, memberName);
    return found != m_byName.end() && (*found)->name == name ? *found : nullptr;
}

BytesPtr ZipArchive::openChecked(const Member& member) const {
    return member.method == 0 ? checksummed(open(member), member.crc, "member '" + member.name + "'") : open(member);
}

std::uint64_t ZipArchive::startOf(const Member& member) const {
    const std::string place = "member '" + member.name + "'";
    m_file.bytes()->require(member.headerOffset, 30, place);
    const std::string_view header = m_file.at(member.headerOffset, 30);
    if (!header.starts_with("PK\3\4"))
        throwDamaged(m_file.path(), place, "its header is not where the directory says");
    return member.headerOffset + 30 + field<std::uint16_t>(header, 26) + field<std::uint16_t>(header, 28);
}

BytesPtr ZipArchive::openMember(const Member& member, bool mayCopy) const {
    const std::string place = "member '" + member.name + "'";
    if (member.flags & 1U)
        throw Error({.file = m_file.path(), .place = place, .cause = "it is encrypted", .remedy = "unpack it first"});
    if (member.method != 0 && member.method != 8)
        throw Error({.file = m_file.path(),
                     .place = place,
                     .cause = "the compression method " + std::to_string(member.method) + " is not supported",
                     .remedy = "pack it again, stored or deflated"});
    const std::uint64_t start = startOf(member);
    BytesPtr packed = mayCopy && member.packedSize <= 1024
                          ? bytesInMemory(std::string(m_file.at(start, member.packedSize)), m_file.path())
                          : slice(m_file.bytes(), start, member.packedSize, place);
    constexpr std::uint64_t deflateBestRatio = 1032;
    if (member.method == 0 ? member.size != member.packedSize : member.size / deflateBestRatio > member.packedSize)
        throwDamaged(m_file.path(), place, "its size does not fit its packed size");
    return member.method == 0 ? packed : inflated(std::move(packed), member.size, member.crc, place);
}

} // namespace ts
