#pragma once

#include <string>

namespace ts::fuzz {

/// Replaces one of the numbers written out in a text by one at the edge of some range, which changes to single bytes
/// seldom do. The same seed gives the same result.
std::string withExtremeNumber(std::string text, unsigned seed);

} // namespace ts::fuzz
