#include "core/compare/KnownGoodRun.h"

#include <filesystem>
#include <unordered_map>

namespace ts {

void planKnownGood(Comparison& comparison, const DumpPtr& baseline, const Control& control) {
    const CompareRequest& request = comparison.options.request;
    PairingOptions pairing = comparison.options.pairing;
    pairing.targetStep = pairing.baselineStep;
    std::optional<std::string> path = request.knownGood;
    std::error_code ignored;
    if (comparison.findings.kind == RunKind::Replay) {
        if (path)
            comparison.warnings.push_back({.file = *path,
                                           .cause = "it is not used as a known-good run, as the baseline was replayed "
                                                    "from the values of another"});
        const std::filesystem::path own = std::filesystem::path(baseline->files.front()).parent_path() / "known_good";
        path = std::filesystem::exists(own, ignored) ? std::optional(own.string()) : std::nullopt;
        pairing.map = {};
        pairing.stepOffset = 0;
        pairing.goesBeyondNames = false;
    }
    if (!path)
        return;
    if (path == request.knownGood && std::filesystem::equivalent(*path, comparison.target->path, ignored))
        throw Error({.file = *path,
                     .cause = "it is both the target and the known-good run, and would excuse its own faults",
                     .remedy = "give --known-good another run of the same precision"});
    const auto [x, y] = asChosen(baseline, openDump(*path, {}, control), request.dequantising, pairing.map);
    comparison.knownGood = y;

    PairingFindings findings;
    std::vector<Problem> repeated;
    std::unordered_map<std::string, std::shared_ptr<const PairRow>> pairs;
    for (const PairRow& row : pairDumps(*x, *y, pairing, findings, repeated, control))
        if (row.status == Status::Pending)
            pairs.emplace(row.label(), std::make_shared<const PairRow>(row));
    bool isUsed = false;
    for (PairRow& row : comparison.rows) {
        if (const auto found = pairs.find(row.label()); found != pairs.end() && row.status == Status::Pending) {
            row.knownGood = found->second;
            isUsed = true;
        }
    }
    if (!isUsed)
        comparison.warnings.push_back(
            {.file = *path, .cause = "the known-good run has none of the tensors that are compared"});
}

} // namespace ts
