#pragma once

// Protocol buffers that lie in memory. Whatever reads one throws protozero::exception if it is damaged.
#include <protozero/pbf_reader.hpp>

#include <string_view>

namespace ts {

using protozero::pbf_reader;
using protozero::tag_and_type;
using Wire = protozero::pbf_wire_type;

inline std::string_view viewOf(pbf_reader& message) {
    const protozero::data_view view = message.get_view();
    return {view.data(), view.size()};
}

/// The first nested message or string of this number; empty if there is none.
inline std::string_view fieldOf(std::string_view data, protozero::pbf_tag_type number) {
    pbf_reader message(data.data(), data.size());
    return message.next(number, Wire::length_delimited) ? viewOf(message) : std::string_view();
}

} // namespace ts
