#include "core/compare/Aligning.h"

#include "core/align/Axes.h"
#include "core/tensor/Assembled.h"

#include <algorithm>
#include <set>

namespace ts {

struct Aligner::Assembled {
    TensorPtr tensor;
    std::optional<Dims> dims;

    const Dims* dimsIfAny() const { return dims ? &*dims : nullptr; }
    std::size_t stepAxis() const { return dims ? dims->tokenAxis().value_or(0) : 0; }
    Index length() const { return tensor->shape()[stepAxis()]; }
};

const std::string* Aligner::dimsOf(const Entry& entry, Side side) const {
    for (const DimsRule& rule : m_options.dims)
        if (rule.side.value_or(side) == side && rule.names.matches(entry.first().name))
            return &rule.dims;
    for (const DumpEntry* file : entry.steps.front())
        if (file->place && file->place->dims)
            return &*file->place->dims;
    return nullptr;
}

void Aligner::addRows(const Entry* baseline, const Entry* target, std::vector<PairRow>& rows) const {
    const bool bothHaveRanks = baseline && target && baseline->first().place && target->first().place;
    const bool isByRank =
        bothHaveRanks &&
        (m_options.perRank || (baseline->steps.front().size() > 1 && baseline->ranks() == target->ranks() &&
                               !dimsOf(*baseline, Side::Baseline) && !dimsOf(*target, Side::Target)));
    if (!isByRank)
        return rows.push_back(rowOf(baseline, target, std::nullopt));
    std::set<Index> ranks;
    for (const Entry* entry : {baseline, target})
        std::ranges::copy(entry->ranks(), std::inserter(ranks, ranks.end()));
    for (const Index rank : ranks) {
        const Entry x = baseline->ofRank(rank);
        const Entry y = target->ofRank(rank);
        rows.push_back(rowOf(x.steps.empty() ? nullptr : &x, y.steps.empty() ? nullptr : &y, rank));
    }
}

PairRow Aligner::rowOf(const Entry* baseline, const Entry* target, std::optional<Index> rank) const {
    PairRow row{.name = (baseline ? baseline : target)->first().name, .rank = rank};
    for (const auto& [entry, tensor] : {std::pair(baseline, &row.baseline), std::pair(target, &row.target)}) {
        if (!entry)
            continue;
        const DumpEntry* damaged = entry->damaged();
        row.step = entry->step ? entry->step : row.step;
        row.problem = damaged && !row.problem ? damaged->problem : row.problem;
        *tensor = damaged ? nullptr : entry->first().tensor;
    }
    if (target)
        row.targetName = target->first().name;
    if (baseline && target && !row.problem)
        align(row, *baseline, *target);
    row.status = row.problem          ? Status::Error
                 : !target            ? Status::OnlyBaseline
                 : !baseline          ? Status::OnlyTarget
                 : row.isComparable() ? Status::Pending
                                      : Status::ShapeMismatch;
    return row;
}

Aligner::Assembled Aligner::assemble(const Entry& entry, Side side, bool isOneRank, Alignment& alignment) const {
    Assembled result;
    if (const std::string* dims = dimsOf(entry, side))
        result.dims.emplace(*dims);
    const Entries& dump = *m_sides[static_cast<std::size_t>(side)];
    std::vector<TensorPtr> steps;
    for (const Entry::Files& files : entry.steps) {
        JoinedRanks joined{files.front()->tensor};
        if (!isOneRank)
            joined = joinRanks(files, result.dimsIfAny(),
                               {dump.ranks, [&] { return dump.sequenceEndsAt(files.front()->place->step); }});
        else if (result.dims)
            result.dims->requireCount(joined.tensor->shape().size());
        for (const Replica& replica : joined.replicas)
            alignment.replicas.push_back({replica, side, result.dims.has_value()});
        for (const DumpEntry* file : files)
            alignment.parts[static_cast<std::size_t>(side)].push_back(file->tensor.get());
        const bool needsAxis = m_options.concatenatesSteps && joined.tensor->shape().empty();
        steps.push_back(needsAxis ? reshaped(joined.tensor, {1}) : joined.tensor);
    }
    requireJoinable(steps, result.stepAxis(), "its steps");
    std::vector<Stretch> stretches;
    for (const TensorPtr& step : m_options.concatenatesSteps ? steps : std::vector<TensorPtr>())
        stretches.push_back({step, 0, step->shape()[result.stepAxis()]});
    result.tensor = stretches.empty() ? steps.front() : stitched(std::move(stretches), result.stepAxis());
    return result;
}

void Aligner::align(PairRow& row, const Entry& baseline, const Entry& target) const {
    const auto isPlain = [this](const Entry& entry, Side side) {
        return entry.steps.front().size() == 1 && !dimsOf(entry, side);
    };
    if (!m_options.concatenatesSteps && isPlain(baseline, Side::Baseline) && isPlain(target, Side::Target))
        return;
    const auto alignment = std::make_shared<Alignment>();
    std::array<Assembled, 2> sides;
    auto& [x, y] = sides;
    for (const Side side : {Side::Baseline, Side::Target}) {
        try {
            sides[static_cast<std::size_t>(side)] =
                assemble(side == Side::Baseline ? baseline : target, side, row.rank.has_value(), *alignment);
        } catch (const Error& error) {
            row.problem =
                std::make_shared<Problem>(problemOf(error, m_sides[static_cast<std::size_t>(side)]->path, row.place()));
            (side == Side::Baseline ? row.baseline : row.target) = nullptr;
            return;
        }
    }
    if (m_options.concatenatesSteps && x.length() != y.length()) {
        m_warnings.push_back({.place = row.place(),
                              .cause = "the baseline has " + std::to_string(x.length()) + " tokens and the target " +
                                       std::to_string(y.length()) + ", so the longer is cut"});
        for (const Index shorter = std::min(x.length(), y.length()); Assembled & side : sides)
            side.tensor = narrowed(side.tensor, side.stepAxis(), 0, shorter);
    }
    const MatchedAxes matched = matchAxes(x.tensor, x.dimsIfAny(), y.tensor, y.dimsIfAny());
    if (!matched.trouble.empty())
        m_warnings.push_back({.place = row.place(), .cause = matched.trouble});
    alignment->shapes = {x.tensor->shape(), y.tensor->shape()};
    alignment->tokenAxis = matched.tokenAxis;
    row.baseline = matched.baseline;
    row.target = matched.target;
    row.alignment = alignment;
}

} // namespace ts
