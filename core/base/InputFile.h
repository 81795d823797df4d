#pragma once

#include "core/base/Bytes.h"

namespace ts {

/// Opens a regular file for reading, or throws an Error.
///
/// Reads use pread, never a mapping: a job that rewrites a mapped file would kill us with SIGBUS. Only the most
/// recently opened files keep a descriptor and the others reopen on demand, so a dump may have any number of files.
BytesPtr openInputFile(const std::string& path);

/// False too for what cannot be reached, where opening it as a file gives the cause.
bool isFolder(const std::string& path);

/// The path of another of our programs, which lies in the same folder as the running one.
std::string programBeside(const std::string& name);

} // namespace ts
