#pragma once

#include "core/compare/NameMap.h"
#include "core/dumps/Dump.h"

#include <array>

namespace ts {

/// Whether a quantised weight is shown as its values, or as the parts in which it is stored.
enum class Dequantising { Auto, Always, Never };

/// One dump alone. With Auto it has nothing to be stored alike with, so it is dequantised.
DumpPtr asChosen(const DumpPtr& dump, Dequantising choice);

/// With Auto, a weight stays in its parts if the other side has the same parts, in the same dtypes and shapes.
std::array<DumpPtr, 2> asChosen(const DumpPtr& baseline, const DumpPtr& target, Dequantising choice,
                                const NameMap& map);

} // namespace ts
