#pragma once

// What the logs of protobuf records share.
#include "core/base/Bytes.h"
#include "core/base/Control.h"

#include <protozero/pbf_reader.hpp>

#include <algorithm>

namespace ts::logs {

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

/// Reads a file in large pieces, and reports its progress.
class RecordWindow {
public:
    RecordWindow(const Bytes& file, const Control& control) : m_file(file), m_control(control) {}

    /// They must lie in the file, and last until the next call.
    std::string_view at(std::uint64_t offset, std::uint64_t count) {
        constexpr std::uint64_t chunk = 1 << 20;
        if (offset < m_start || offset + count > m_start + m_bytes.size()) {
            m_control.check();
            m_control.report(static_cast<double>(offset) / static_cast<double>(m_file.size()));
            m_bytes.resize(std::min(std::max(count, chunk), m_file.size() - offset));
            m_file.read(m_start = offset, m_bytes.size(), m_bytes.data());
        }
        return std::string_view(m_bytes).substr(offset - m_start, count);
    }

private:
    const Bytes& m_file;
    const Control& m_control;
    std::string m_bytes;
    std::uint64_t m_start = 0;
};

} // namespace ts::logs
