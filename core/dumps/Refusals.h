#pragma once

// Files of kinds that we know and do not read. Each is refused by its name, with a way out.
#include "core/base/ByteReader.h"
#include "core/base/Error.h"

#include <optional>

namespace ts {

/// Of saved tensors, whose loss counts in a folder too.
std::optional<Problem> refusalOfCheckpoint(ByteReader& file);
/// Of a model that is compiled or exported, which a folder passes over.
std::optional<Problem> refusalOfModel(ByteReader& file);

Problem joblibRefusal(const std::string& path);
/// Whether a file of that name makes its folder an Orbax checkpoint.
bool marksOrbax(std::string_view fileName);

} // namespace ts
