#pragma once

#include "core/logs/RawRun.h"

#include <unordered_map>

namespace ts::logs {

/// The lines that gave no value. Those whose words recur with other decimals look like metrics, and get one warning.
class UnreadLines {
public:
    void add(std::string_view line, Index number, const std::string& file);
    void warn(RawRun& run) const;

private:
    struct Kind {
        /// Among the kinds.
        std::size_t order = 0;
        std::string file;
        Index firstNumber = 0;
        std::string firstLine;
        std::string firstDecimals;
        Index count = 0;
        bool varies = false;
        bool hasNonFinite = false;
    };

    /// By their words.
    std::unordered_map<std::string, Kind> m_kinds;
};

} // namespace ts::logs
