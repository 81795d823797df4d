#include "core/dumps/onnx/Wire.h"

#include <protozero/varint.hpp>

#include <algorithm>

namespace ts::onnx {
namespace {

[[noreturn]] void failAt(ByteReader& file, std::uint64_t position, const std::string& cause) {
    file.seek(position);
    file.fail(cause);
}

Span takeBytes(ByteReader& file, Span& span, std::uint64_t count) {
    if (count > span.size())
        failAt(file, span.start,
               "a field needs " + std::to_string(count) + " bytes, but " + std::to_string(span.size()) + " remain");
    span.start += count;
    return {span.start - count, span.start};
}

/// Goes through the numbers of a repeated field.
struct NumberCursor {
    std::uint64_t number;
    WireType type;
    /// What is left of the message, and of the field in hand.
    Span message;
    Span run;

    std::optional<std::uint64_t> next(ByteReader& file) {
        while (run.size() == 0) {
            const std::optional<WireField> field = takeField(file, message);
            if (!field)
                return std::nullopt;
            if (field->is(number, WireType::varint) && type == WireType::varint)
                return field->value;
            if (field->is(number) || field->is(number, type))
                run = field->content;
        }
        if (type == WireType::varint)
            return takeVarint(file, run);
        const Span bytes = takeBytes(file, run, type == WireType::fixed32 ? 4 : 8);
        std::uint64_t value = 0;
        std::memcpy(&value, file.at(bytes.start, bytes.size()).data(), bytes.size());
        return value;
    }
};

class RepeatedNumbers final : public Bytes {
public:
    RepeatedNumbers(ByteReader& file, NumberCursor cursor, std::size_t width) : m_file(file.bytes()), m_width(width) {
        for (;; ++m_count) {
            if (m_count % stride == 0)
                m_cursors.push_back(cursor);
            if (!cursor.next(file))
                break;
        }
    }

    std::uint64_t size() const override { return m_count * m_width; }
    const std::string& path() const override { return m_file->path(); }
    void checkUnchanged() const override { m_file->checkUnchanged(); }

private:
    static constexpr std::uint64_t stride = 4096;

    void readInside(std::uint64_t offset, std::size_t count, void* out) const override {
        ByteReader file(m_file);
        NumberCursor cursor = m_cursors[offset / m_width / stride];
        for (std::uint64_t at = offset / m_width / stride * stride * m_width; at < offset + count;) {
            std::uint64_t value = cursor.next(file).value_or(0); // a file that has changed is found out afterwards
            for (std::size_t byte = 0; byte < m_width; ++byte, ++at, value >>= 8U)
                if (at >= offset && at < offset + count)
                    static_cast<std::uint8_t*>(out)[at - offset] = static_cast<std::uint8_t>(value);
        }
    }

    BytesPtr m_file;
    std::size_t m_width;
    std::uint64_t m_count = 0;
    /// Where to go on from, at every `stride` numbers.
    std::vector<NumberCursor> m_cursors;
};

} // namespace

std::uint64_t takeVarint(ByteReader& file, Span& span) try {
    const std::string_view bytes =
        file.at(span.start, std::min<std::uint64_t>(span.size(), protozero::max_varint_length));
    const char* at = bytes.data();
    const std::uint64_t value = protozero::decode_varint(&at, at + bytes.size());
    span.start += at - bytes.data();
    return value;
} catch (const protozero::exception&) {
    failAt(file, span.start, "a number does not end");
}

std::optional<WireField> takeField(ByteReader& file, Span& message) {
    if (message.size() == 0)
        return std::nullopt;
    const std::uint64_t start = message.start;
    const std::uint64_t tag = takeVarint(file, message);
    WireField field{.number = tag >> 3U, .type = static_cast<WireType>(tag & 7U)};
    switch (field.number == 0 ? WireType::unknown : field.type) {
    case WireType::varint: field.value = takeVarint(file, message); break;
    case WireType::fixed32: field.content = takeBytes(file, message, 4); break;
    case WireType::fixed64: field.content = takeBytes(file, message, 8); break;
    case WireType::length_delimited: field.content = takeBytes(file, message, takeVarint(file, message)); break;
    default: failAt(file, start, "no field starts here");
    }
    return field;
}

std::string textOf(ByteReader& file, const WireField& field) {
    if (field.content.size() > 1 << 16)
        failAt(file, field.content.start, "a name is " + std::to_string(field.content.size()) + " bytes long");
    return std::string(file.at(field.content.start, field.content.size()));
}

BytesPtr repeatedNumbers(ByteReader& file, Span message, std::uint64_t number, WireType type, std::size_t width) {
    std::uint64_t fields = 0;
    WireField last;
    Span rest = message;
    while (const std::optional<WireField> field = takeField(file, rest)) {
        fields += field->number == number ? 1 : 0;
        last = field->number == number ? *field : last;
    }
    if (fields == 1 && last.is(number) && type != WireType::varint)
        return slice(file.bytes(), last.content.start, last.content.size(), {});
    return std::make_shared<RepeatedNumbers>(file, NumberCursor{number, type, message}, width);
}

} // namespace ts::onnx
