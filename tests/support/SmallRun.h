#pragma once

#include "tests/support/Files.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"
#include "tests/support/TraceText.h"
#include "tests/support/TrainingLog.h"

namespace ts::test {

/// A run folder with something for every page: the tensors step0/in to step1/out, a log and a trace. `fault` is added
/// to one value, to the late losses and to a kernel's time. Returns its path.
inline std::string writeSmallRun(const Scratch& folder, const std::string& name, double fault) {
    std::vector<double> values = gaussian(256, 1);
    const TensorPtr sound = tensorOf({16, 16}, values);
    values[37] += fault;
    for (const char* step : {"0", "1"})
        folder.write(name + "/step" + step + ".pt", torchFile({{"in", sound}, {"out", tensorOf({2, 8, 16}, values)}}));
    folder.write(name + "/train.jsonl", trainingLog(0, 40, [fault](int step) { return step < 30 ? 2 : 2 + fault; }));
    folder.write(name + "/trace.json", traceText(modelEvents(20 + fault)));
    return folder.path(name);
}

} // namespace ts::test
