#pragma once

#include "core/accuracy/Accuracy.h"
#include "core/tables/Spreadsheet.h"

namespace ts {

/// Every row, with the columns that apply to these inputs. The table keeps `accuracy` alive.
Table accuracyTable(const AccuracyPtr& accuracy);

/// Hands the JSON to `write` in pieces, as a million rows make half a gigabyte.
void writeAccuracyJson(const Accuracy& accuracy, bool abnormalOnly, const std::vector<Problem>& warnings,
                       const std::function<void(std::string_view)>& write);
std::string accuracyText(const AccuracyPtr& accuracy, bool abnormalOnly, bool colour);
/// The same, but a first row that is abnormal in another way is named too.
Cell accuracyVerdict(const Accuracy& accuracy, std::optional<std::size_t> firstRow);

/// "2^15 = 32,768", or "2^-3".
std::string powerOfTwoText(int exponent);

/// Paddle's columns and colours, with a sheet for each worker and `rows` in the order given. It commits `file`.
void writeAccuracyWorkbook(OutputFile& file, const AccuracyPtr& accuracy, const std::vector<std::size_t>& rows,
                           const Control& control = {}, std::size_t rowsInASheet = excelRowLimit);

} // namespace ts
