#pragma once

#include "core/base/Control.h"
#include "core/base/Error.h"
#include "core/dumps/PlainValue.h"
#include "core/quantised/NarrowTypes.h"
#include "core/quantised/Parts.h"
#include "core/tensor/Tensor.h"

#include <map>

namespace ts {

/// Where in a run an SGLang dump recorded a tensor.
struct RunPlace {
    Index step = 0;
    Index rank = 0;
    Index dumpIndex = 0;
    std::optional<std::string> dims;
    /// The AXIS_rank and AXIS_size numbers of the process.
    std::map<std::string, Index> parallel;
    /// What PyTorch's profiler calls the module whose output it is, if the capture script said.
    std::string module;
    /// The capture script's `replay` wrote it. Only a dump's first file says so.
    bool isReplayed = false;
    /// The channels of an attention head, which the capture script notes in a dump's first file; else 0.
    Index headSize = 0;
    /// In a hook folder, the step of its file and its place there, from 1.
    std::optional<std::pair<Index, Index>> written;
};

struct DumpEntry {
    std::string name;
    /// Null for numbers that cannot be read; `problem` then says why.
    TensorPtr tensor;
    std::shared_ptr<const Problem> problem;
    std::optional<RunPlace> place;
    /// In a plain folder, the name less its file's stem; otherwise empty.
    std::string nameWithoutFile;
    /// It stands for a file or folder that cannot be read, and so for tensors of unknown names.
    bool isWholeFile = false;
    /// It has no name of its own, and is called after the file that was opened.
    bool isNameless = false;
    /// The file or index that lists it; null in SGLang dumps.
    std::shared_ptr<const std::string> file;
    /// Set if it is an inner tensor of one.
    std::shared_ptr<const quantised::Subclass> subclass;

    const std::string& shortName() const { return nameWithoutFile.empty() ? name : nameWithoutFile; }
};

/// A weight that is stored as several entries: codes, scales and the like.
struct QuantisedWeight {
    /// Its values, under the name of the original; or why its parts give none.
    DumpEntry entry;
    std::vector<std::size_t> parts;
};

struct PlainEntry {
    std::string name;
    PlainValue value;
    /// Set in SGLang dumps.
    std::optional<Index> step;
    Index rank = 0;
    std::string nameWithoutFile;
    /// It is from a GGUF file's metadata or a config.json, and is compared by its meaning and not by its name.
    bool isSetting = false;

    const std::string& shortName() const { return nameWithoutFile.empty() ? name : nameWithoutFile; }
};

/// The index of a file or folder of tensors. No values are read until they are asked for.
struct Dump {
    std::string path;
    std::string format;
    std::vector<DumpEntry> entries;
    std::vector<PlainEntry> plain;
    /// They include the problems of the entries.
    std::vector<Problem> warnings;
    /// Every file that it reads, which no output may replace.
    std::vector<std::string> files;
    std::uint64_t bytes = 0;
    /// Each module was fed another run's inputs.
    bool isReplayed = false;
    /// As in RunPlace.
    Index headSize = 0;
    /// `entries` has their parts; see Weights.h. The warnings hold only once they are dequantised.
    std::vector<QuantisedWeight> weights;
    std::vector<Problem> weightWarnings;

    /// Whether the entries have a RunPlace.
    bool hasSteps() const { return format.starts_with("sglang") || (!entries.empty() && entries.front().place); }
    /// The tensor of an entry, counting on through the weights; null past the last.
    const Tensor* tensorAt(std::size_t index) const;
    /// Null if the model has no such setting.
    const PlainValue* setting(std::string_view key) const;
    /// The different steps, rising.
    std::vector<Index> steps() const;
    /// "2 tensors and 1 file could not be read"; empty if every entry can be, and no read has failed.
    std::string lossText(Index failedReads = 0) const;
};

using DumpPtr = std::shared_ptr<const Dump>;

/// What a file cannot say about itself: the type and shape of raw data, and the type of a one-byte numpy array.
struct RawOptions {
    std::optional<DType> dtype;
    /// One extent may be -1, which the file's size fills in.
    Shape shape{-1};
    /// Set for a dtype of fewer than eight bits, whose `dtype` is u8.
    const quantised::NarrowType* narrow = nullptr;

    /// As --dtype takes it; empty without one.
    std::string dtypeText() const;
    /// As --shape takes it; empty without a dtype.
    std::string shapeText() const;
    bool operator==(const RawOptions&) const = default;
};

/// Parses the texts of --dtype and --shape, either of which may be empty. Throws an Error.
RawOptions parseRawOptions(const std::string& dtype, const std::string& shape);

/// The error of a dump that yields no tensor, with the warnings that say why.
class NoTensors : public Error {
public:
    explicit NoTensors(const Dump& dump);
    const std::vector<Problem>& warnings() const { return m_warnings; }

private:
    std::vector<Problem> m_warnings;
};

/// Reads the index of a file or folder, telling the format by content. Throws an Error, or Cancelled.
DumpPtr openDump(const std::string& path, const RawOptions& raw = {}, const Control& control = {});
/// What follows the reading of the entries, also for those that come from memory. Throws NoTensors.
DumpPtr finishDump(Dump dump, const Control& control = {});

} // namespace ts
