#pragma once

#include "core/base/ByteReader.h"
#include "core/dumps/Dump.h"

namespace ts {

namespace pickle {
class Budget;
}

struct ReadOptions {
    RawOptions raw;
    /// Whether a file of no known format is raw data when there is a dtype.
    bool mayBeRaw = false;
    /// The file is one of a folder, so a shard that an index lacks leaves the rest to be read.
    bool inFolder = false;
    /// The file is named by an index, and may not be one itself.
    bool isShard = false;
    /// The file is from SGLang's dumper, so a root of "value" and "meta" is taken apart.
    bool isDumperFile = false;
    /// The file is from SGLang's forward hook, so the keys of its root are wanted.
    bool isHookFile = false;
    /// The bytes do not start where their file does.
    bool isEmbedded = false;
    Control control;
    /// readAs() sets this for the readers.
    pickle::Budget* budget = nullptr;
};

struct NamedTensor {
    std::string name;
    TensorPtr tensor;
    /// False for a tensor that has no name of its own.
    bool named = true;
    /// In a pickle, the position of the root's item that holds it.
    Index rootPosition = 0;
    /// Set if the tensor is null.
    std::shared_ptr<const Problem> problem;
    /// As in a DumpEntry.
    std::shared_ptr<const quantised::Subclass> subclass;
    bool isWholeFile = false;
};

struct NamedValue {
    std::string name;
    PlainValue value;
    bool named = true;
    Index rootPosition = 0;
};

/// Thrown for a sound tensor of a kind that we do not read, and caught where its name is known.
class Unsupported : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;

    /// For strings, records and tensors without values, of which no verdict is expected.
    static Unsupported noNumbers(const std::string& why) {
        Unsupported result(why);
        result.m_isOfNumbers = false;
        return result;
    }
    bool isOfNumbers() const { return m_isOfNumbers; }

private:
    bool m_isOfNumbers = true;
};

Unsupported unsupportedNumpyType(std::string_view code);

/// What a reader finds in one file.
struct FileIndex {
    std::string format;
    std::vector<NamedTensor> tensors;
    std::vector<NamedValue> plain;
    std::vector<Problem> warnings;
    std::uint64_t bytes = 0;
    /// The other files that it names and reads.
    std::vector<std::string> shards;
    /// The dims and parallel info of a dumper file.
    RunPlace meta;
    std::vector<std::string> rootKeys;
    /// How many of the tensors are one rank's part of a DTensor.
    Index localShards = 0;
    /// Where what was read ends, if more could follow it.
    std::optional<std::uint64_t> end;
    /// It is a part of something, so no one is surprised if it holds no tensors.
    bool mayBeEmpty = false;

    bool isAlone() const { return tensors.size() == 1 && !tensors.front().named; }

    /// Warns of something that is no tensor of numbers.
    void skip(const std::string& file, const std::string& name, const std::string& why);
    /// The same, or lists a tensor of numbers with its problem.
    void skip(const std::string& file, NamedTensor tensor, const Unsupported& why, const std::string& remedy = {});
    /// Adds what was found at a place in the file, under one more part of the name.
    void addUnder(const std::string& name, const std::string& place, FileIndex inner);

    static std::string placeOf(const std::string& name) { return name.empty() ? "" : "tensor '" + name + "'"; }
};

// One reader a format. Each is called once the format is recognised, and throws an Error if the file is damaged.
FileIndex readZip(ByteReader& file, const ReadOptions& options);
FileIndex readNpy(ByteReader& file, const ReadOptions& options);
FileIndex readGguf(ByteReader& file, const ReadOptions& options);
FileIndex readHdf5(ByteReader& file, const ReadOptions& options);
FileIndex readLegacyTorch(ByteReader& file, const ReadOptions& options);
FileIndex readSafetensors(ByteReader& file, const ReadOptions& options);
FileIndex readRaw(ByteReader& file, const ReadOptions& options);
FileIndex readPlainPickle(ByteReader& file, const ReadOptions& options);
FileIndex readShardIndex(ByteReader& file, const ReadOptions& options);
FileIndex readDcp(ByteReader& file, const ReadOptions& options);
FileIndex readOnnxModel(ByteReader& file, const ReadOptions& options);
FileIndex readOnnxTensor(ByteReader& file, const ReadOptions& options);
FileIndex readPolygraphy(ByteReader& file, const ReadOptions& options);
FileIndex readFlax(ByteReader& file, const ReadOptions& options);

// The formats that have no magic number know themselves.
bool isOnnxModel(ByteReader& file, const ReadOptions& options);
bool isOnnxTensor(ByteReader& file, const ReadOptions& options);
bool isPolygraphy(ByteReader& file, const ReadOptions& options);
bool isFlax(ByteReader& file, const ReadOptions& options);

/// One warning for all of a dump's DTensors.
void warnOfLocalShards(Dump& dump, Index count);

/// Sorts by name, naturally.
void sortByName(std::vector<NamedTensor>& tensors);

} // namespace ts
