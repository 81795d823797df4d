#pragma once

#include "core/base/OutputFile.h"
#include "core/dumps/FileIndex.h"

namespace ts {

struct NamedTexts {
    std::string name;
    std::vector<std::string> texts;
};

/// Streams each tensor into a dataset, making the groups in its name. The caller commits the file. Floats narrower than
/// f32 become f32, and bool becomes u8. Texts must be valid UTF-8.
void writeHdf5(OutputFile& file, const std::vector<NamedTensor>& tensors, const std::vector<NamedTexts>& texts = {},
               const Control& control = {});

} // namespace ts
