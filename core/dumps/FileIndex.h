#pragma once

#include "core/base/ByteReader.h"
#include "core/dumps/Dump.h"

namespace ts {

struct ReadOptions {
    RawOptions raw;
    /// Whether a file of no known format is raw data when there is a dtype.
    bool mayBeRaw = false;
    /// The file is one of a folder, so a shard that an index lacks is only a warning.
    bool inFolder = false;
    /// The file is named by an index, and may not be one itself.
    bool isShard = false;
    /// The file is from SGLang's dumper, so a root of "value" and "meta" is taken apart.
    bool isDumperFile = false;
    Control control;
};

struct NamedTensor {
    std::string name;
    TensorPtr tensor;
    /// False for a tensor that has no name of its own.
    bool named = true;
    /// In a pickle, the position of the root's item that holds it.
    Index rootPosition = 0;
};

/// What a reader finds in one file.
struct FileIndex {
    std::string format;
    std::vector<NamedTensor> tensors;
    std::vector<Problem> warnings;
    std::uint64_t bytes = 0;
    /// The other files that an index names.
    std::vector<std::string> shards;
    /// The dims and parallel info of a dumper file.
    RunPlace meta;
    /// In a pickle, the number of items in the root.
    Index rootItems = 0;

    bool isAlone() const { return tensors.size() == 1 && !tensors.front().named; }

    void skip(const std::string& file, const std::string& name, const std::string& why,
              const std::string& remedy = {}) {
        warnings.push_back({.file = file, .place = placeOf(name), .cause = "skipped: " + why, .remedy = remedy});
    }

    static std::string placeOf(const std::string& name) { return name.empty() ? "" : "tensor '" + name + "'"; }
};

/// Thrown for a sound tensor of a kind that we do not read, and caught where its name is known.
class Unsupported : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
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

/// Sorts by name, naturally.
void sortByName(std::vector<NamedTensor>& tensors);

} // namespace ts
