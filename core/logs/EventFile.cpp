// TensorBoard's event files: checksummed records, each a protobuf Event.
#include "core/logs/Readers.h"
#include "core/logs/Records.h"

#include <isa-l/crc.h>

#include <algorithm>
#include <array>
#include <bit>

namespace ts::logs {
namespace {

constexpr std::size_t headerSize = 12;

/// Whether the text ends in the masked CRC-32C of the rest.
bool endsInChecksum(std::string_view text) {
    auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(text.data())); // ISA-L only reads it
    const std::uint32_t crc = ~crc32_iscsi(data, static_cast<int>(text.size() - 4), ~0U);
    return std::rotr(crc, 15) + 0xA282EAD8 == load<std::uint32_t>(&text[text.size() - 4]);
}

template <class T> std::optional<double> firstOf(std::string_view bytes) {
    return bytes.size() >= sizeof(T) ? std::optional(static_cast<double>(load<T>(&bytes.front()))) : std::nullopt;
}

std::optional<double> scalarOf(std::string_view tensor) {
    constexpr std::array<std::pair<int, protozero::pbf_tag_type>, 4> fieldOfType{{{1, 5}, {2, 6}, {3, 7}, {9, 10}}};
    pbf_reader message(tensor.data(), tensor.size());
    const int type = message.next(1, Wire::varint) ? message.get_enum() : 0;
    const auto* known = std::ranges::find(fieldOfType, type, [](const auto& entry) { return entry.first; });
    if (known == fieldOfType.end())
        return std::nullopt;
    const auto fromBytes = type == 1   ? firstOf<float>
                           : type == 2 ? firstOf<double>
                           : type == 3 ? firstOf<std::int32_t>
                                       : firstOf<std::int64_t>;
    if (const std::string_view raw = fieldOf(tensor, 4); !raw.empty())
        return fromBytes(raw);
    for (message = pbf_reader(tensor.data(), tensor.size()); message.next(known->second); message.skip()) {
        if (message.wire_type() == Wire::length_delimited && type <= 2)
            return fromBytes(viewOf(message));
        if (message.wire_type() == Wire::length_delimited) {
            const auto packed = message.get_packed_int64();
            return packed.empty() ? 0 : static_cast<double>(*packed.begin());
        }
        if (message.wire_type() == (type == 1 ? Wire::fixed32 : type == 2 ? Wire::fixed64 : Wire::varint))
            return type == 1   ? message.get_float()
                   : type == 2 ? message.get_double()
                               : static_cast<double>(message.get_int64());
    }
    return 0;
}

} // namespace

bool EventFileReader::recognises(const Bytes& file) {
    return file.size() >= headerSize && endsInChecksum(file.read(0, headerSize));
}

void EventFileReader::read(const Bytes& file, bool waits, RawRun& run, const Control& control) {
    RecordWindow window(file, control);
    while (m_offset && *m_offset < file.size()) {
        const std::uint64_t start = *m_offset;
        const std::uint64_t left = file.size() - start;
        const auto warn = [&](const char* cause) { run.warn(file.path(), "byte " + std::to_string(start), cause); };
        if (left >= headerSize && !endsInChecksum(window.at(start, headerSize))) {
            m_offset.reset();
            return warn("a record's length is damaged, so the rest of the file cannot be read");
        }
        const std::uint64_t length = left < headerSize + 4 ? left : load<std::uint64_t>(&window.at(start, 8).front());
        if (left < headerSize + 4 || length > left - headerSize - 4)
            return waits ? void() : warn("skipped the last record, which is unfinished");
        *m_offset += headerSize + length + 4;
        if (length >= 1U << 30U) // a graph or a video, and no scalar
            continue;
        const std::string_view record = window.at(start + headerSize, length + 4);
        try {
            endsInChecksum(record) ? readEvent(record.substr(0, length), run)
                                   : warn("skipped a record whose checksum is wrong");
        } catch (const protozero::exception&) {
            warn("skipped a record that is not an event");
        }
    }
}

void EventFileReader::readEvent(std::string_view data, RawRun& run) {
    Stamp stamp{.step = 0, .time = 0};
    std::string_view summary;
    bool restarts = false;
    for (pbf_reader event(data.data(), data.size()); event.next();) {
        switch (event.tag_and_type()) {
        case tag_and_type(1, Wire::fixed64): stamp.time = event.get_double(); break;
        case tag_and_type(2, Wire::varint): stamp.step = static_cast<double>(event.get_int64()); break;
        case tag_and_type(5, Wire::length_delimited): summary = viewOf(event); break;
        case tag_and_type(7, Wire::length_delimited): {
            pbf_reader session = event.get_message();
            restarts = session.next(1, Wire::varint) && session.get_enum() == 1;
            break;
        }
        default: event.skip();
        }
    }
    if (restarts)
        run.purge(stamp, m_file - 1);
    run.startRow(stamp, {.writer = m_file - 1});
    for (pbf_reader values(summary.data(), summary.size()); values.next(1, Wire::length_delimited);)
        readValue(viewOf(values), run);
}

void EventFileReader::readValue(std::string_view data, RawRun& run) {
    const std::string_view tag = fieldOf(data, 1);
    if (pbf_reader value(data.data(), data.size()); value.next(2, Wire::fixed32))
        return run.add(tag, value.get_float());
    if (const std::string_view plugin = fieldOf(fieldOf(fieldOf(data, 9), 1), 1); !plugin.empty())
        m_isScalar.emplace(tag, plugin == "scalars");
    if (const auto known = m_isScalar.find(tag); known == m_isScalar.end() || !known->second)
        return;
    if (const std::optional<double> scalar = scalarOf(fieldOf(data, 8)))
        run.add(tag, *scalar);
    else
        run.warn(run.file(), {}, "skipped a value of '" + std::string(tag) + "' that is no number of 32 or 64 bits");
}

} // namespace ts::logs
