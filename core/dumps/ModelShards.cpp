#include "core/base/Text.h"
#include "core/dumps/Formats.h"

#include <simdjson.h>

#include <algorithm>
#include <filesystem>
#include <unordered_map>

namespace ts {
namespace {

/// The names of the tensors in each shard.
std::map<std::string, std::vector<std::string>> readWeightMap(ByteReader& file) {
    const std::string_view json = file.at(0, file.size());
    simdjson::dom::parser parser;
    simdjson::dom::element root;
    if (const auto error = parser.parse(json.data(), json.size()).get(root))
        throwDamaged(file.path(), {}, std::string("the index is not valid JSON: ") + simdjson::error_message(error));
    simdjson::dom::object weights;
    if (root["weight_map"].get(weights) != simdjson::SUCCESS)
        throw NotADump({.file = file.path(), .cause = "unknown format: it is JSON, but has no weight_map object"});

    std::map<std::string, std::vector<std::string>> shards;
    for (const auto [name, value] : weights) {
        const std::string place = FileIndex::placeOf(std::string(name));
        std::string_view shard;
        if (value.get(shard) != simdjson::SUCCESS || shard.empty() || shard.find('\0') != std::string_view::npos)
            throwDamaged(file.path(), place, "its shard is not a file name");
        if (shard.starts_with('/') || std::ranges::count(split(shard, "/"), "..") > 0)
            throw Error({.file = file.path(),
                         .place = place,
                         .cause = "the shard path '" + std::string(shard) + "' is absolute or has '..'",
                         .remedy = "shards must lie in or below the index's folder"});
        shards[std::string(shard)].emplace_back(name);
    }
    return shards;
}

void addShard(FileIndex& index, const std::string& path, const std::vector<std::string>& names,
              const ReadOptions& options) {
    FileIndex shard = readFileIndex(path, {.isShard = true, .control = options.control});
    index.bytes += shard.bytes;
    std::ranges::copy(shard.warnings, std::back_inserter(index.warnings));
    std::unordered_map<std::string_view, TensorPtr> stored;
    for (const NamedTensor& tensor : shard.tensors)
        stored.emplace(tensor.name, tensor.tensor);
    for (const std::string& name : names) {
        const std::string place = FileIndex::placeOf(name);
        if (const auto found = stored.find(name); found != stored.end()) {
            index.tensors.push_back({.name = name, .tensor = found->second});
        } else if (std::ranges::find(shard.warnings, place, &Problem::place) == shard.warnings.end()) {
            const Problem missing{.file = path, .place = place, .cause = "the index lists it, but it is missing here"};
            if (!options.inFolder)
                throw Error(missing);
            index.warnings.push_back(missing);
        }
    }
}

} // namespace

FileIndex readShardIndex(ByteReader& file, const ReadOptions& options) {
    FileIndex index;
    for (const auto& [shard, names] : readWeightMap(file)) {
        options.control.check();
        const std::string path = (std::filesystem::path(file.path()).parent_path() / shard).lexically_normal();
        index.shards.push_back(path);
        try {
            addShard(index, path, names, options);
        } catch (const Error& error) {
            Problem problem = error.problem();
            if (problem.remedy.empty())
                problem.remedy = "it is a shard of " + file.path();
            if (!options.inFolder)
                throw Error(problem);
            index.warnings.push_back(problem);
        }
    }
    sortByName(index.tensors);
    return index;
}

} // namespace ts
