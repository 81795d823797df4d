#pragma once

#include "core/base/Bytes.h"

namespace ts::pickle {

/// One byte for each code point of UTF-8 text, which is how protocol 2 stores an array's data. Making it reads the text
/// once, to learn its length and where to resume in it; it is never held whole.
BytesPtr latin1Bytes(BytesPtr utf8);

} // namespace ts::pickle
