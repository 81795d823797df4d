// VisualDL's logs: records without checksums, each a length of 8 bytes and a protobuf that holds values.
#include "core/logs/Readers.h"
#include "core/logs/Records.h"

#include <algorithm>

namespace ts::logs {
namespace {

constexpr std::uint64_t lengthSize = 8;
/// A record's length, and the key and the length of its first value.
constexpr std::uint64_t longestHead = lengthSize + 1 + protozero::max_varint_length;

/// Where the first value ends, counted as the record's length is. Nothing if no value starts there.
std::optional<std::uint64_t> endOfFirstValue(std::string_view head) try {
    if (head.size() <= lengthSize || head[lengthSize] != '\x0A')
        return std::nullopt;
    const char* next = head.data() + lengthSize + 1;
    const std::uint64_t size = protozero::decode_varint(&next, head.data() + head.size());
    return size < 1U << 31U ? std::optional(next - head.data() - lengthSize + size) : std::nullopt;
} catch (const protozero::exception&) {
    return std::nullopt;
}

} // namespace

bool VisualDlReader::recognises(const Bytes& file) {
    const std::string head = file.head(longestHead);
    const std::optional<std::uint64_t> end = endOfFirstValue(head);
    return end && *end == load<std::uint64_t>(head.data());
}

void VisualDlReader::read(const Bytes& file, bool waits, RawRun& run, const Control& control) {
    constexpr std::uint64_t longestRecord = 1 << 20;
    RecordWindow window(file, control);
    while (m_offset && *m_offset < file.size()) {
        const std::uint64_t start = *m_offset;
        const std::uint64_t left = file.size() - start;
        const auto warn = [&](const char* cause) { run.warn(file.path(), "byte " + std::to_string(start), cause); };
        const std::string_view head = window.at(start, std::min(longestHead, left));
        const std::uint64_t length = left < lengthSize ? left : load<std::uint64_t>(head.data());
        const bool isCut = left < lengthSize || length > left - lengthSize;
        // With no checksum, only the length of the value vouches for that of the record. VisualDL writes one value
        // to a record, so several are believed only in a short one that is whole.
        const std::optional<std::uint64_t> end = endOfFirstValue(head);
        if (isCut && (end == length || (!end && left < longestHead)))
            return waits ? void() : warn("skipped the last record, which is unfinished");
        if (end != length && !(end && *end < length && length <= longestRecord && !isCut)) {
            m_offset.reset();
            return warn("a record's length is damaged, so the rest of the file cannot be read");
        }
        *m_offset += lengthSize + length;
        if (length > longestRecord) // a picture or an embedding, and no scalar
            continue;
        const std::string_view record = window.at(start + lengthSize, length);
        try {
            for (pbf_reader values(record.data(), record.size()); values.next(1, Wire::length_delimited);)
                readValue(viewOf(values), run);
        } catch (const protozero::exception&) {
            warn("skipped a record that is damaged");
        }
    }
}

void VisualDlReader::readValue(std::string_view data, RawRun& run) const {
    constexpr double mostSeconds = 1e11; // the year 5138, or as milliseconds 1973
    Stamp stamp{.step = 0};
    std::string_view tag;
    std::string_view innerTag;
    std::optional<double> scalar;
    for (pbf_reader value(data.data(), data.size()); value.next();) {
        switch (value.tag_and_type()) {
        case tag_and_type(1, Wire::varint): stamp.step = static_cast<double>(value.get_int64()); break;
        case tag_and_type(2, Wire::length_delimited): tag = viewOf(value); break;
        case tag_and_type(3, Wire::varint): stamp.time = static_cast<double>(value.get_int64()); break;
        case tag_and_type(4, Wire::fixed32): scalar = value.get_float(); break;
        case tag_and_type(14, Wire::length_delimited): { // one of add_scalars
            const std::string_view inner = viewOf(value);
            innerTag = fieldOf(inner, 1);
            pbf_reader number(inner.data(), inner.size());
            scalar = number.next(2, Wire::fixed32) ? number.get_float() : 0;
            break;
        }
        default: value.skip();
        }
    }
    if (!scalar)
        return;
    stamp.time /= stamp.time > mostSeconds ? 1000 : 1;
    run.startRow(stamp, {.writer = m_file - 1});
    if (innerTag.empty())
        run.add(tag, *scalar);
    else
        run.add(std::string(tag) + "/" + std::string(innerTag), *scalar);
}

} // namespace ts::logs
