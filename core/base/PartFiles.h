#pragma once

// The hidden files of outputs that are still being written.
#include <string>

namespace ts {

/// Has Ctrl-C, SIGTERM and SIGHUP remove them before they end the process. One of these that is ignored stays so.
/// A reader that closes its pipe ends the process in the same quiet way, and a limit on the size of files becomes a
/// failed write.
void removePartFilesOnSignal();

void trackPartFile(const std::string& path);
void untrackPartFile(const std::string& path);

} // namespace ts
