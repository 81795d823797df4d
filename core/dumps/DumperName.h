#pragma once

#include "core/tensor/Shape.h"

namespace ts {

/// What the `key=value` tags in the name of a dumper file say.
struct DumperName {
    std::string name;
    /// The tags that tell tensors of one name apart, as in "[layer_id=3,phase=decode]"; or empty.
    std::string brackets;
    Index step = 0;
    Index rank = 0;
    Index dumpIndex = 0;
    std::optional<Index> pipelineRank;
    /// The recorders' safetensors files hold one tensor under its full name, which a file's name may not allow.
    bool namesItself = false;
};

/// Nothing if the file is not tagged as the dumper's are.
std::optional<DumperName> parseDumperName(std::string_view fileName);

} // namespace ts
