#include "core/dumps/DumperName.h"

#include "core/base/Text.h"

#include <algorithm>
#include <array>
#include <map>

namespace ts {
namespace {

using Tags = std::map<std::string_view, std::string>;

bool staysOutOfBrackets(std::string_view key) {
    constexpr std::array<std::string_view, 11> keys{"name",       "step",    "forward_pass_id", "rank",
                                                    "dump_index", "dims",    "pp_rank",         "tp_rank",
                                                    "cp_rank",    "ep_rank", "etp_rank"};
    return std::ranges::find(keys, key) != keys.end();
}

Tags parseTags(std::string_view stem) {
    Tags tags;
    std::string* last = nullptr;
    for (const std::string_view piece : split(stem, "___")) {
        const std::size_t equals = piece.find('=');
        if (equals == std::string_view::npos) {
            if (last)
                last->append("___").append(piece);
            continue;
        }
        // In "name=add____rank=0" the fourth underscore ends the value before it.
        const std::size_t keyStart = last ? piece.find_first_not_of('_') : 0;
        if (last)
            last->append(keyStart, '_');
        last = &(tags[piece.substr(keyStart, equals - keyStart)] = piece.substr(equals + 1));
    }
    return tags;
}

} // namespace

std::optional<DumperName> parseDumperName(std::string_view fileName) {
    const bool namesItself = fileName.ends_with(".safetensors");
    if (namesItself || fileName.ends_with(".pt"))
        fileName = fileName.substr(0, fileName.rfind('.'));
    const Tags tags = parseTags(fileName);
    const auto number = [&](std::string_view key) -> std::optional<Index> {
        const auto found = tags.find(key);
        return found == tags.end() ? std::nullopt : std::optional<Index>(parseNumber<std::int32_t>(found->second));
    };
    const std::optional<Index> step = number("step");
    const std::optional<Index> pass = number("forward_pass_id");
    const std::optional<Index> rank = number("rank");
    const std::optional<Index> dumpIndex = number("dump_index");
    if (!tags.contains("name") || !rank || !dumpIndex || !(step || pass))
        return std::nullopt;

    std::vector<std::string> others;
    for (const auto& [key, value] : tags)
        if (!staysOutOfBrackets(key) && (key != "recompute_status" || value == "recompute"))
            others.push_back(std::string(key) + "=" + value);
    return DumperName{.name = tags.at("name"),
                      .brackets = others.empty() ? "" : "[" + join(others, ",") + "]",
                      .step = step ? *step : *pass - 1,
                      .rank = *rank,
                      .dumpIndex = *dumpIndex,
                      .pipelineRank = number("pp_rank"),
                      .namesItself = namesItself};
}

} // namespace ts
