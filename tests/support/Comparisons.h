#pragma once

#include "core/compare/Comparison.h"
#include "core/cpu/CpuBackend.h"
#include "tests/support/Files.h"

namespace ts::test {

/// With several passes, each is a step.
inline DumpPtr dumpOfPasses(const std::vector<Tensors>& passes) {
    Dump dump;
    for (Index step = 0; const Tensors& pass : passes) {
        for (const NamedTensor& each : pass)
            dump.entries.push_back(
                {each.name, each.tensor, {}, passes.size() > 1 ? std::optional(RunPlace{step}) : std::nullopt});
        ++step;
    }
    return std::make_shared<const Dump>(std::move(dump));
}

inline CompareRequest usualRequest() {
    CompareRequest request;
    applyDefaults(optionsOf(request));
    return request;
}

inline Comparison comparedPasses(const std::vector<Tensors>& baseline, const std::vector<Tensors>& target,
                                 const CompareRequest& request = usualRequest()) {
    Comparison comparison = planComparison(dumpOfPasses(baseline), dumpOfPasses(target), request.options());
    measureAll(comparison, *cpuBackend());
    return comparison;
}

inline Comparison comparedDumps(const Tensors& baseline, const Tensors& target,
                                const CompareRequest& request = usualRequest()) {
    return comparedPasses({baseline}, {target}, request);
}

} // namespace ts::test
