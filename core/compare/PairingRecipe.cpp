#include "core/compare/PairingRecipe.h"

#include "core/base/Text.h"

namespace ts {

PairingOptions PairingRecipe::options() const {
    PairingOptions result{.perRank = perRank, .concatenatesSteps = concatenatesSteps};
    if (!trimmed(map).empty())
        result.map = NameMap(map, "the name map");
    int number = 0;
    for (std::string_view line : split(dims, "\n")) {
        ++number;
        line = trimmed(line);
        std::optional<Side> side;
        for (const Side each : {Side::Baseline, Side::Target})
            side = line.starts_with(std::string(keyOf(each)) + ":") ? each : side;
        if (!line.empty() && !line.starts_with('#'))
            result.dims.push_back(DimsRule::parse(std::string(side ? trimmed(line.substr(line.find(':') + 1)) : line),
                                                  side, "the dims, line " + std::to_string(number)));
    }
    return result;
}

void PairingRecipe::pairByHand(const std::string& baselineName, const std::string& targetName) {
    if (targetName != trimmed(targetName) || targetName.find_first_of("\n$") != std::string::npos)
        throw Error({.cause = "a map cannot spell the name '" + targetName + "'",
                     .remedy = "swap the two sides, and pair it as the baseline's"});
    std::string line = "^";
    for (const char c : options().map.rename(baselineName)) { // the earlier lines come first
        if (c == '\n')
            line += "\\n";
        else
            line.append(std::string_view(R"(\.+*?()|[]{}^$>)").find(c) == std::string_view::npos ? "" : "\\")
                .push_back(c);
    }
    map += (map.empty() || map.ends_with('\n') ? "" : "\n") + line + "$ => " + targetName + "\n";
}

} // namespace ts
