#pragma once

// The cost model's rates, as they are cached and as `devices` prints them.

#include "core/json/Json.h"
#include "gpu/AutoBackend.h"

namespace ts::cli {

/// In the user's cache, and named for the machine, as the nodes of a cluster share their homes. Empty without a home.
std::string rateFilePath(int threads);
/// A file that is missing, damaged or cannot be written only means that the rates are measured again.
gpu::RateStore rateFile(int threads);

Json ratesJson(const gpu::Rates& rates);
std::string ratesText(const gpu::Rates& rates);

} // namespace ts::cli
