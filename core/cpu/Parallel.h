#pragma once

#include "core/compute/HostBackend.h"

namespace ts {

/// Limits the threads of all later parallel work; 0 means one a core.
void setThreadCount(int threads);
int threadCount();
/// Calls `work` with that limit for its own parallel work alone.
void withThreadCount(int threads, const std::function<void()>& work);

/// Calls `work` with 0 to count - 1 on all cores. The first exception stops the rest and is thrown on.
void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work);

/// The Scheduler on all cores. Pieces start in order, so that a compressed stream is read nearly front to back.
void runOnAllCores(Index count, const PieceWork& work);

} // namespace ts
