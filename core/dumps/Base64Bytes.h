#pragma once

#include "core/base/Bytes.h"

namespace ts {

/// The bytes that base64 text without line breaks stands for, decoded as they are read. Throws an Error, then or now,
/// if it is no such text.
BytesPtr base64Bytes(BytesPtr text);

} // namespace ts
