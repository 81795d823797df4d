#pragma once

// The JSON inside a saved result.
#include "core/results/SavedResult.h"

namespace ts::results {

std::string resultJson(const SavedResult& result);
/// Leaves the previews to the caller. Throws an Error that names `path`.
SavedResult parseResult(std::string text, const std::string& path);

} // namespace ts::results
