#pragma once

#include <string>

namespace ts::test {

/// Returns `content`. If TENSORSCOPE_SEEDS names a folder, a copy is left there for the fuzzers to start from.
std::string seed(std::string content);

/// The same for each small file in a folder.
void seedFrom(const std::string& folder);

} // namespace ts::test
