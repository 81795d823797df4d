#include "core/compare/KnownGoodRun.h"

#include "core/base/InputFile.h"

#include <filesystem>
#include <unordered_map>

namespace ts {
namespace {

std::string endOf(const std::string& path, std::uint64_t length) {
    const BytesPtr file = openInputFile(path);
    length = std::min(length, file->size());
    return file->read(file->size() - length, length);
}

/// `replay` leaves a stamp in its folder: the name of the target's last file, a line break, and that file's end.
bool wasReplayedFromAnother(const std::filesystem::path& folder, const Dump& target) {
    const std::filesystem::path path = folder / ".replayed_rank0";
    if (std::error_code ignored; !std::filesystem::exists(path, ignored))
        return false;
    const std::string stamp = endOf(path, 4096);
    const std::size_t cut = stamp.find('\n');
    return cut != std::string::npos && std::ranges::none_of(target.files, [&](const std::string& file) {
               return file.ends_with(stamp.substr(0, cut)) && endOf(file, 4096).ends_with(stamp.substr(cut + 1));
           });
}

} // namespace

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
        const std::filesystem::path folder = std::filesystem::path(baseline->files.front()).parent_path();
        if (wasReplayedFromAnother(folder, *comparison.target))
            comparison.warnings.push_back({.file = baseline->path,
                                           .cause = "it was replayed from another run than this target, so the faults "
                                                    "may be false",
                                           .remedy = "replay the target again"});
        const std::filesystem::path own = folder / "known_good";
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
