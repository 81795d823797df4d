#pragma once

// What the logs of protobuf records share.
#include "core/base/Bytes.h"
#include "core/base/Control.h"
#include "core/base/Protobuf.h"

#include <algorithm>

namespace ts::logs {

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
