#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ts {

/// libxlsxwriter builds each part of a workbook in a temporary file, and packs whatever reached it without a word.
/// This reads the workbook back, and tells whether every XML part is closed and every sheet has at least the bytes
/// that its rows took.
bool isWholeWorkbook(const std::string& path, const std::vector<std::uint64_t>& rowBytes);

} // namespace ts
