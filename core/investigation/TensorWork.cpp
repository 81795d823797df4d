#include "core/investigation/TensorWork.h"

#include "core/accuracy/DumpRecords.h"
#include "core/base/Text.h"
#include "core/tensor/Views.h"

#include <algorithm>

namespace ts {
namespace {

/// Compares the very tensors that the two runs' records stand for. Dumps that cannot be paired give nothing.
ValueChecks valueChecksOf(const RunRecords& wide, const RunRecords& narrow,
                          const std::array<std::optional<Index>, 2>& steps, const Backend& backend,
                          const Control& control) try {
    CompareRequest request = Requests::usual().compare;
    request.dequantising = Dequantising::Never;
    CompareOptions options = request.options();
    options.pairing.baselineStep = steps[0];
    options.pairing.targetStep = steps[1];
    Comparison comparison = planComparison(wide.dump, narrow.dump, std::move(options), control.quiet());
    measureAll(comparison, backend, control);
    ValueChecks checks;
    for (const PairRow& row : comparison.rows) {
        if (!row.metrics || !row.metrics->finite)
            continue;
        const ValueCheck check{row.diagnosedError(), row.isFaulty()};
        if (!row.alignment) {
            checks[{row.baseline.get(), row.target.get()}] = check;
            continue;
        }
        for (const Tensor* first : row.alignment->parts[0])
            for (const Tensor* second : row.alignment->parts[1])
                checks[{first, second}] = check;
    }
    return checks;
} catch (const Error&) {
    return {};
}

bool hasDifference(const PairRow& row) {
    return row.isComparable() && !row.isOfComplexValues();
}

/// Whether `wanted` is that label, or the label without its step, its rank or both.
bool spells(std::string_view wanted, std::string label, std::optional<Index> step, std::optional<Index> rank) {
    const std::string ofStep = step ? ", step " + std::to_string(*step) : "";
    const std::string ofRank = rank ? ", rank " + std::to_string(*rank) : "";
    if (label.ends_with(ofStep + ofRank))
        label.resize(label.size() - ofStep.size() - ofRank.size());
    return wanted == label || wanted == label + ofStep || wanted == label + ofRank || wanted == label + ofStep + ofRank;
}

/// `spelt` has the labels that `wanted` spells.
RankedTensor chosenBySpelling(const std::vector<RankedTensor>& tensors, const std::optional<std::string>& wanted,
                              const Words& spelt, const std::string& path) {
    const bool isListed = wanted && std::ranges::count(tensors, *wanted, &RankedTensor::name) > 0;
    return chosenTensor(tensors, !isListed && spelt.size() == 1 ? spelt.front() : wanted, path);
}

} // namespace

Comparison planComparison(const OpenSource& baseline, const OpenSource& target, const CompareRequest& request,
                          const Control& control) {
    CompareOptions options = request.options();
    options.pairing.baselineStep = baseline.step;
    options.pairing.targetStep = target.step;
    return planComparison(baseline.dump, target.dump, std::move(options), control);
}

Inspection planInspection(const OpenSource& source, const CompareRequest& request) {
    Inspection inspection = planInspection(asChosen(source.dump, request.dequantising), {.step = source.step});
    std::erase_if(inspection.rows,
                  [pairing = request.options().pairing](const TensorRow& row) { return !pairing.keeps(row.name); });
    return inspection;
}

std::vector<PairRow> unmatchedRows(const Inspection& inspection, Side side) {
    const bool isTarget = side == Side::Target;
    std::vector<PairRow> rows;
    rows.reserve(inspection.rows.size());
    const bool severalRanks =
        std::ranges::any_of(inspection.rows, [](const TensorRow& row) { return row.place && row.place->rank != 0; });
    for (const TensorRow& tensor : inspection.rows) {
        PairRow& row = rows.emplace_back(
            PairRow{.name = tensor.name, .status = isTarget ? Status::OnlyTarget : Status::OnlyBaseline});
        (isTarget ? row.target : row.baseline) = tensor.tensor;
        if (tensor.place)
            row.step = tensor.place->step;
        if (tensor.place && severalRanks)
            row.rank = tensor.place->rank;
    }
    return rows;
}

std::array<DumpPtr, 2> openDumps(const SourceList& sources) {
    std::array<DumpPtr, 2> dumps;
    for (const Role role : bothRoles)
        if (const OpenSource* source = sources.openHolderOf(role))
            dumps[static_cast<std::size_t>(role)] = source->dump;
    return dumps;
}

const OpenSource* resultHolder(const SourceList& sources) {
    const OpenSource* target = sources.openHolderOf(Role::Target, SourceKind::Result);
    return target ? target : sources.openHolderOf(Role::Baseline, SourceKind::Result);
}

results::SavedResult judgedAgain(results::SavedResult saved, const CompareRequest& request) {
    Comparison& comparison = saved.comparison;
    const PairingOptions pairing = request.options().pairing;
    std::vector<results::Preview> previews;
    for (std::size_t row = 0; row < comparison.rows.size(); ++row)
        if (pairing.keeps(comparison.rows[row].name))
            previews.push_back(std::move(saved.previews[row]));
    saved.previews = std::move(previews);
    std::erase_if(comparison.rows, [&](const PairRow& row) { return !pairing.keeps(row.name); });
    std::erase_if(comparison.plainDifferences,
                  [&](const PlainDifference& value) { return !pairing.keeps(value.name); });

    CompareRequest judging = comparison.options.request;
    if (saved.request.has("judge")) // the causes of the first release are not fit to judge by
        judging.judgesByCause = request.judgesByCause;
    // A workspace may have 0 for a result that has no threshold.
    if (request.threshold && request.threshold != comparison.options.criteria.threshold.value_or(0))
        judging.threshold = request.threshold;
    judging.rules = request.rules.empty() ? judging.rules : request.rules;
    judging.strict = judging.strict || request.strict;
    if (judging != comparison.options.request)
        comparison.judgeBy(judging);

    Requests followed;
    followed.compare = Requests::usual().compare.judgingLike(request);
    followed.compare.filter = request.filter;
    followed.compare.exclude = request.exclude;
    const std::vector<ChangedOption> unlikeSaved = changedOptions({.compare = request}, {.compare = judging});
    for (const ChangedOption& option : changedOptions({.compare = request}, followed))
        if (std::ranges::count(unlikeSaved, option.title, &ChangedOption::title) > 0)
            comparison.warnings.push_back(
                {.place = option.title,
                 .cause = "a saved result keeps the pairing and the figures that it was made with",
                 .remedy = "open the dumps to use this option"});
    return saved;
}

std::vector<RankedTensor> differencesOf(const Comparison& comparison) {
    std::vector<RankedTensor> tensors;
    for (const PairRow& row : comparison.rows)
        if (hasDifference(row))
            tensors.push_back({row.label(), differenceOf(row.baseline, row.target)});
    return tensors;
}

RankedTensor namedTensor(const Dump& dump, const std::optional<std::string>& wanted, std::optional<Index> step) {
    const std::vector<RankedTensor> tensors = tensorsOf(dump, step);
    Words spelt;
    for (const DumpEntry& entry : dump.entries)
        if (wanted && entry.place && spells(*wanted, entry.name, entry.place->step, entry.place->rank))
            if (const auto listed = std::ranges::find(tensors, entry.tensor, &RankedTensor::tensor);
                listed != tensors.end())
                spelt.push_back(listed->name);
    return chosenBySpelling(tensors, wanted, spelt, dump.path);
}

RankedTensor namedDifference(const Comparison& comparison, const std::optional<std::string>& wanted) {
    Words spelt;
    for (const PairRow& row : comparison.rows)
        if (wanted && hasDifference(row) && spells(*wanted, row.label(), row.step, row.rank))
            spelt.push_back(row.label());
    return chosenBySpelling(differencesOf(comparison), wanted, spelt, comparison.baseline->path);
}

std::vector<Channel> rotatableChannels(const SourceList& sources) {
    std::vector<Channel> channels;
    for (const Role role : bothRoles)
        if (sources.openHolderOf(role))
            channels.push_back(role == Role::Baseline ? Baseline : Target);
    if (channels.size() == 2)
        channels.push_back(Difference);
    return channels;
}

std::vector<RankedTensor> tensorsToRotate(const SourceList& sources, const Requests& requests, Channel channel) {
    const OpenSource& first = *sources.openHolderOf(channel == Target ? Role::Target : Role::Baseline);
    const std::optional<std::string> only = requests.rotate.onlyTensor();
    if (channel == Difference) {
        const Comparison comparison = planComparison(first, *sources.openHolderOf(Role::Target), requests.compare);
        return only ? std::vector{namedDifference(comparison, only)} : differencesOf(comparison);
    }
    const DumpPtr dump = asChosen(first.dump, requests.compare.dequantising);
    return only ? std::vector{namedTensor(*dump, only, first.step)} : tensorsOf(*dump, first.step);
}

std::vector<AccuracyInput> accuracyInputs(const SourceList& sources) {
    const auto count = [&](SourceKind kind) {
        return std::ranges::count_if(bothRoles, [&](Role role) { return sources.openHolderOf(role, kind); });
    };
    std::vector<AccuracyInput> possible;
    if (count(SourceKind::PrecisionLogs) > 0)
        possible.push_back(AccuracyInput::Logs);
    if (count(SourceKind::Dump) > 0)
        possible.push_back(AccuracyInput::Dumps);
    if (count(SourceKind::Dump) > 1)
        possible.push_back(AccuracyInput::BaselineDump);
    return possible;
}

AccuracyInput accuracyInputOf(const SourceList& sources, const AccuracyRequest& request) {
    const std::vector<AccuracyInput> possible = accuracyInputs(sources);
    if (request.input && std::ranges::count(possible, *request.input) > 0)
        return *request.input;
    return possible.empty() ? AccuracyInput::Dumps : possible.front();
}

std::array<const OpenSource*, 2> accuracySources(const SourceList& sources, AccuracyInput input) {
    const SourceKind kind = input == AccuracyInput::Logs ? SourceKind::PrecisionLogs : SourceKind::Dump;
    const OpenSource* baseline = sources.openHolderOf(Role::Baseline, kind);
    const OpenSource* target = sources.openHolderOf(Role::Target, kind);
    if (!baseline)
        return {target, nullptr};
    return {baseline, input == AccuracyInput::BaselineDump ? nullptr : target};
}

LineupPtr lineUp(const OpenSource& wide, const OpenSource* narrow, Dequantising choice, const Backend& backend,
                 const Control& control) {
    if (narrow && !wide.dump != !narrow->dump)
        throw Error({.cause = "'" + (wide.dump ? wide : *narrow).path + "' is a tensor dump, but '" +
                              (wide.dump ? *narrow : wide).path + "' is not",
                     .remedy = "give two precision logs or two dumps"});
    const auto recordsOf = [&](const OpenSource& source, const Control& part) {
        if (!source.dump)
            return source.logs;
        const bool keepsQuantised =
            choice == Dequantising::Always || (choice == Dequantising::Auto && !source.dump->weights.empty());
        return recordsOfDump(asChosen(source.dump, choice), source.step, backend, part, keepsQuantised);
    };
    const double share = !narrow ? 1 : wide.dump ? 0.25 : 0.5;
    const RunRecordsPtr fp32 = recordsOf(wide, control.part(0, share));
    const RunRecordsPtr fp16 = narrow ? recordsOf(*narrow, control.part(share, 2 * share)) : nullptr;
    return lineUp(fp32, fp16, control,
                  narrow && wide.dump
                      ? valueChecksOf(*fp32, *fp16, {wide.step, narrow->step}, backend, control.part(0.5, 1))
                      : ValueChecks());
}

} // namespace ts
