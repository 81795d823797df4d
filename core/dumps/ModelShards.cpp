#include "core/base/Text.h"
#include "core/dumps/Formats.h"

#include <simdjson.h>

#include <algorithm>
#include <filesystem>
#include <unordered_set>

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
        if (shard.starts_with('/') || isAmong("..", shard, "/"))
            throw Error({.file = file.path(),
                         .place = place,
                         .cause = "the shard path '" + std::string(shard) + "' is absolute or has '..'",
                         .remedy = "shards must lie in or below the index's folder"});
        shards[std::string(shard)].emplace_back(name);
    }
    return shards;
}

/// Adds all that a shard holds, whether the index lists it or not.
void addShard(FileIndex& index, const std::string& path, const ReadOptions& options) {
    FileIndex shard = readFileIndex(path, {.isShard = true, .control = options.control});
    index.bytes += shard.bytes;
    index.localShards += shard.localShards;
    std::ranges::move(shard.warnings, std::back_inserter(index.warnings));
    std::ranges::move(shard.tensors, std::back_inserter(index.tensors));
}

} // namespace

FileIndex readShardIndex(ByteReader& file, const ReadOptions& options) {
    FileIndex index;
    const auto weightMap = readWeightMap(file);
    std::vector<std::shared_ptr<const Problem>> problems;
    for (const auto& [shard, names] : weightMap) {
        options.control.check();
        const std::string path = (std::filesystem::path(file.path()).parent_path() / shard).lexically_normal();
        const bool isRead = std::ranges::count(index.shards, path) > 0; // under another spelling
        index.shards.push_back(path);
        problems.emplace_back();
        try {
            if (!isRead)
                addShard(index, path, options);
        } catch (const Error& error) {
            Problem problem = error.problem();
            if (problem.remedy.empty())
                problem.remedy = "it is a shard of " + file.path();
            if (!options.inFolder)
                throw Error(problem);
            problems.back() = std::make_shared<Problem>(problem);
        }
    }

    std::unordered_set<std::string> known; // the tensors, and the places of the warnings
    for (const NamedTensor& tensor : index.tensors)
        known.insert(FileIndex::placeOf(tensor.name));
    for (const Problem& warning : index.warnings)
        known.insert(warning.place);
    for (std::size_t shard = 0; const auto& [_, names] : weightMap) {
        for (const std::string& name : names) {
            const std::string place = FileIndex::placeOf(name);
            if (!problems[shard] && known.contains(place))
                continue;
            const Problem missing{index.shards[shard], place, "the index lists it, but it is missing here"};
            if (!options.inFolder)
                throw Error(missing);
            index.tensors.push_back(
                {.name = name, .problem = problems[shard] ? problems[shard] : std::make_shared<Problem>(missing)});
        }
        ++shard;
    }
    sortByName(index.tensors);
    return index;
}

} // namespace ts
