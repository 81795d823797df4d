#pragma once

// What must hold for the output, whatever the input. A breach throws std::logic_error.
#include "core/tables/Table.h"

namespace ts::fuzz {

using Sink = std::function<void(std::string_view)>;

void requireJson(const std::string& text);
void requireJson(const std::function<void(const Sink&)>& write);
/// Valid UTF-8 with nothing that a terminal would act on.
void requirePrintable(const std::string& text);
/// Sorts by each column, and checks the table as text and as CSV.
void requireSound(Table table);

/// Puts `content` in a file that the next call replaces, and returns its path.
std::string fileOf(const std::string& name, const std::string& content);

} // namespace ts::fuzz
