#include "core/compare/CompareRequest.h"

#include "core/cpu/Parallel.h"

#include <filesystem>

namespace ts {

CompareOptions CompareRequest::options() const {
    CompareOptions result{.pairing = {.stepOffset = stepOffset, .perRank = perRank, .concatenatesSteps = concatSteps},
                          .measuring = measuring,
                          .strict = strict};
    if (!map.empty())
        result.pairing.map = NameMap(mapText, map);
    if (filter)
        result.pairing.filter.emplace(*filter, "--filter");
    if (exclude)
        result.pairing.exclude.emplace(*exclude, "--exclude");
    for (const auto& [text, side] : dims)
        result.pairing.dims.push_back(
            DimsRule::parse(text, side, side ? "--" + std::string(keyOf(*side)) + "-dims" : "--dims"));
    result.criteria.everyElementClose = measuring.rtol || measuring.atol;
    if (threshold || result.criteria.everyElementClose)
        result.criteria.threshold = threshold;
    for (const auto& [names, condition] : rules)
        result.criteria.rules.emplace_back(names, condition);
    return result;
}

Comparison CompareRequest::plan(const std::string& folder, const Control& control) const {
    CompareOptions chosen = options();
    const RawOptions raw = parseRawOptions(dtype, shape);
    std::array<DumpPtr, 2> dumps;
    std::array<std::exception_ptr, 2> errors;
    parallelFor(dumps.size(), [&](std::size_t side) {
        try {
            dumps[side] = openDump(std::filesystem::path(folder) / (side == 0 ? baseline : target), raw,
                                   side == 0 ? control : control.quiet());
        } catch (const std::exception&) {
            errors[side] = std::current_exception();
        }
    });
    for (const std::exception_ptr& error : errors) // if both are bad, the baseline's is told
        if (error)
            std::rethrow_exception(error);
    return planComparison(dumps[0], dumps[1], std::move(chosen));
}

} // namespace ts
