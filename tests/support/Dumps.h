#pragma once

#include "core/base/Text.h"
#include "core/dumps/Dump.h"

namespace ts::test {

/// Everything in a small dump, as in "w f32 [2] 1 0.5; b i64 [] 3".
inline std::string describe(const Dump& dump) {
    std::vector<std::string> lines;
    for (const DumpEntry& entry : dump.entries) {
        if (!entry.tensor) {
            lines.push_back(entry.name + " unread");
            continue;
        }
        const Tensor& tensor = *entry.tensor;
        lines.push_back(entry.name + " " + std::string(tensor.dtypeName()) + " " + toText(tensor.shape()));
        for (const Wide value : tensor.valuesIn(0, tensor.count()))
            lines.back() += " " + exactText(value, tensor.type());
    }
    return join(lines, "; ");
}

} // namespace ts::test
