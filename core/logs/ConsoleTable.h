#pragma once

#include "core/logs/ConsoleLine.h"

namespace ts::logs {

/// Columns that are lined up under their names, among other console text.
class ConsoleTable {
public:
    /// Takes the line as the names of the rows that follow, if it looks like that.
    void tryHeader(std::string_view line);
    /// Nothing unless the line is a row under the last header.
    std::optional<ConsoleLine> rowOf(std::string_view line) const;

private:
    std::vector<std::string> m_names;
};

} // namespace ts::logs
