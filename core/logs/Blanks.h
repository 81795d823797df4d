#pragma once

#include "core/logs/Run.h"

namespace ts::logs {

/// The rows in which one series is blank or null.
class Blanks {
public:
    void add(std::uint32_t row) {
        if (m_stretches.empty() || m_stretches.back().second != row)
            m_stretches.emplace_back(row, row);
        ++m_stretches.back().second;
    }
    Index count() const {
        Index rows = 0;
        for (const auto& [first, end] : m_stretches)
            rows += end - first;
        return rows;
    }
    /// Each has its first row, and the one after its last.
    const std::vector<std::pair<std::uint32_t, std::uint32_t>>& stretches() const { return m_stretches; }

private:
    std::vector<std::pair<std::uint32_t, std::uint32_t>> m_stretches;
};

/// pandas and orjson write NaN as a blank. This puts `missingValue` in the blanks of each series that had a value in
/// every row until then, and leaves a sparse one as it is. `runs` tells apart the runs of a file that has several, and
/// is empty otherwise.
void fillMissingValues(std::vector<Series>& series, const std::vector<Blanks>& blanks, const std::vector<Stamp>& stamps,
                       const std::vector<std::size_t>& runs);

} // namespace ts::logs
