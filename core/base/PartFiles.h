#pragma once

// The hidden files of outputs that are still being written.
#include <string>

namespace ts {

/// Has Ctrl-C, SIGTERM and SIGHUP remove them before they end the process. A signal that is ignored stays so.
void removePartFilesOnSignal();

void trackPartFile(const std::string& path);
void untrackPartFile(const std::string& path);

} // namespace ts
