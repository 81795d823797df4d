#pragma once

// VisualDL's records, written without the libraries that read them.
#include "tests/support/EventFile.h"

namespace ts::test::visualdl {

inline constexpr std::uint64_t startInMilliseconds = 1'700'000'000'000;

inline std::string record(std::uint64_t step, const std::string& tag, const std::string& content,
                          std::uint64_t time = startInMilliseconds) {
    using namespace events;
    const std::string values =
        nested(1, (step == 0 ? "" : "\x08" + varint(step)) + nested(2, tag) + "\x18" + varint(time) + content);
    return events::bytesOf<std::uint64_t>(values.size()) + values;
}

inline std::string scalar(std::uint64_t step, const std::string& tag, float value,
                          std::uint64_t time = startInMilliseconds) {
    return record(step, tag, '\x25' + events::bytesOf(value), time);
}

/// As add_scalars writes each of its values. Protobuf leaves out a zero.
inline std::string oneOfScalars(std::uint64_t step, const std::string& tag, const std::string& inner, float value) {
    return record(step, tag,
                  events::nested(14, events::nested(1, inner) + (value == 0 ? "" : "\x15" + events::bytesOf(value))));
}

} // namespace ts::test::visualdl
