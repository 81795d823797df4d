#pragma once

// TensorBoard's event files, written without the libraries that read them.

#include <array>
#include <bit>
#include <cstdint>
#include <string>

namespace ts::test::events {

template <class T> std::string bytesOf(T value) {
    const auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
    return {bytes.begin(), bytes.end()};
}

inline std::string varint(std::uint64_t value) {
    return value < 128 ? std::string(1, static_cast<char>(value))
                       : static_cast<char>(value | 128U) + varint(value >> 7U);
}

inline std::string nested(std::uint64_t field, const std::string& data) {
    return varint(field * 8 + 2) + varint(data.size()) + data;
}

inline std::string withChecksum(const std::string& data) {
    std::uint32_t crc = ~0U;
    for (const char byte : data) {
        crc ^= static_cast<std::uint8_t>(byte);
        for (int bit = 0; bit < 8; ++bit)
            crc = crc >> 1U ^ (crc % 2 * 0x82F63B78U);
    }
    return data + bytesOf(std::rotr(~crc, 15) + 0xA282EAD8U);
}

inline std::string record(std::uint64_t step, const std::string& fields, double start = 1000) {
    const std::string event = "\x09" + bytesOf(start + static_cast<double>(step)) + "\x10" + varint(step) + fields;
    return withChecksum(bytesOf<std::uint64_t>(event.size())) + withChecksum(event);
}

/// Written `step` seconds after `start`.
inline std::string scalar(std::uint64_t step, const std::string& tag, float value, double start = 1000) {
    return record(step, nested(5, nested(1, nested(1, tag) + "\x15" + bytesOf(value))), start);
}

/// A tensor of one double, as TensorFlow 2 writes it.
inline std::string tensor(std::uint64_t step, const std::string& tag, double value, const std::string& plugin) {
    const std::string metadata = plugin.empty() ? "" : nested(9, nested(1, nested(1, plugin)));
    return record(step,
                  nested(5, nested(1, nested(1, tag) + nested(8, "\x08\x02" + nested(4, bytesOf(value))) + metadata)));
}

inline std::string purge(std::uint64_t step, double start = 1000) {
    return record(step, nested(7, "\x08\x01"), start);
}

} // namespace ts::test::events
