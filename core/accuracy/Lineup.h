#pragma once

#include "core/accuracy/Flags.h"
#include "core/accuracy/Record.h"

#include <map>

namespace ts {

/// The nth record of an op and tensor in each run. One side may be null.
struct AccuracyRow {
    const Record* fp32 = nullptr;
    const Record* fp16 = nullptr;
    /// Without Paddle's cast suffixes, and empty for a name that differs in every run.
    Name tensor = nullptr;
    std::uint32_t index = 0;
    std::uint32_t worker = 0;
    bool isGradient = false;

    const Record& either() const { return fp16 ? *fp16 : *fp32; }
    bool isPaired() const { return fp32 && fp16; }
    bool isComparable() const { return isPaired() && fp32->numel == fp16->numel; }
    /// "tensor#index"; in a dump, the name alone.
    std::string name() const;
    /// The op, if there is one, and the name.
    std::string label() const;
};

/// What comparing two tensors of dumps element by element has found.
struct ValueCheck {
    /// The relative RMS error.
    double error;
    /// Rounding does not explain it.
    bool isFaulty;
};
/// By the tensors of the two runs.
using ValueChecks = std::map<std::pair<const Tensor*, const Tensor*>, ValueCheck>;

/// A worker's run of rows.
struct WorkerRows {
    std::string name;
    std::size_t first = 0;
    std::size_t end = 0;
    Index skipped = 0;
};

/// Two runs lined up tensor by tensor, or one alone. It does not depend on the loss scale or the format.
struct Lineup {
    RunRecordsPtr fp32;
    /// Null if there is one input.
    RunRecordsPtr fp16;
    std::vector<WorkerRows> workers;
    /// For each worker, in the order of the fp16 records, and then the fp32 records left over.
    std::vector<AccuracyRow> rows;
    /// The inputs' too.
    std::vector<Problem> warnings;
    NamePool names;
    /// Of each run: f16 if it has any such tensor, or else bf16 if it has that, or else f32.
    std::array<DType, 2> precisions{DType::F32, DType::F32};
    RunNames runNames;
    ValueChecks valueChecks;

    bool isOfDumps() const { return fp32->dump != nullptr; }
    bool hasForecast() const { return isOfDumps() && !fp16; }
    /// There are two runs, and one or both are in bf16.
    bool comparesBf16() const { return fp16 && (precisions[0] == DType::BF16 || precisions[1] == DType::BF16); }
    /// The second run is the wider.
    bool isReversed() const { return fp16 && precisions[0] != DType::F32 && precisions[1] == DType::F32; }
    /// The power of two by which most of the second run's gradients exceed the first's, if there is one.
    std::optional<double> likelyLossScale() const;
};

using LineupPtr = std::shared_ptr<const Lineup>;

/// The two must be of one kind, logs or dumps.
LineupPtr lineUp(RunRecordsPtr fp32, RunRecordsPtr fp16, const Control& control = {}, ValueChecks checks = {});

} // namespace ts
