#include "core/compare/Aligning.h"

#include "core/align/Axes.h"
#include "core/base/Text.h"
#include "core/pairing/Layouts.h"
#include "core/tensor/Assembled.h"

#include <algorithm>
#include <set>

namespace ts {

struct Aligner::Assembled {
    TensorPtr tensor;
    std::optional<Dims> dims;
    std::size_t stepAxis = 0;
    /// Neither dims nor several steps say which axis that is.
    bool isAxisOpen = false;
    /// It is the last of steps that each cover those before.
    bool hasGrown = false;
    /// The token that it starts with.
    Index start = 0;

    const Dims* dimsIfAny() const { return dims ? &*dims : nullptr; }
    Index end() const { return start + tensor->shape()[stepAxis]; }
};

Aligner::Aligner(const Entries& baseline, const Entries& target, const Passes& passes, const PairingOptions& options,
                 std::vector<Problem>& warnings)
    : m_sides{&baseline, &target}, m_passes(passes), m_options(options), m_warnings(warnings) {
    for (std::size_t side = 0; side < m_sides.size() && options.concatenatesSteps && !options.keepsPositions; ++side) {
        const bool facesOnePass =
            std::ranges::all_of(m_sides[1 - side]->entries, [](const Entry& entry) { return entry.steps.size() == 1; });
        m_stepAxes[side].emplace(*m_sides[side], facesOnePass ? 1 : 0);
    }
}

const std::string* Aligner::dimsOf(const Entry& entry, Side side) const {
    for (const DimsRule& rule : m_options.dims)
        if (rule.side.value_or(side) == side && rule.names.matches(entry.first().name))
            return &rule.dims;
    for (const DumpEntry* file : entry.steps.front())
        if (file->place && file->place->dims)
            return &*file->place->dims;
    return nullptr;
}

bool Aligner::addRows(const Partnership& pair, std::vector<PairRow>& rows) const {
    const Entry* baseline = pair.baseline;
    const Entry* target = pair.target;
    const auto add = [&](const Partnership& own, std::optional<Index> rank) {
        std::optional<PairRow> row = rowOf(own, rank);
        if (row)
            rows.push_back(std::move(*row));
        return row.has_value();
    };
    const bool bothHaveRanks = baseline && target && baseline->first().place && target->first().place;
    const bool isByRank =
        bothHaveRanks &&
        (m_options.perRank || (baseline->steps.front().size() > 1 && baseline->ranks() == target->ranks() &&
                               !dimsOf(*baseline, Side::Baseline) && !dimsOf(*target, Side::Target)));
    if (!isByRank)
        return add(pair, std::nullopt);
    std::set<Index> ranks;
    for (const Entry* entry : {baseline, target})
        std::ranges::copy(entry->ranks(), std::inserter(ranks, ranks.end()));
    bool areAllAdded = true;
    for (const Index rank : ranks) {
        const Entry x = baseline->ofRank(rank);
        const Entry y = target->ofRank(rank);
        areAllAdded &= add(
            {x.steps.empty() ? nullptr : &x, y.steps.empty() ? nullptr : &y, pair.by, pair.view, pair.isRepeat}, rank);
    }
    return areAllAdded;
}

std::optional<PairRow> Aligner::rowOf(const Partnership& pair, std::optional<Index> rank) const {
    const Entry* baseline = pair.baseline;
    const Entry* target = pair.target;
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
    if (baseline && target) {
        row.pairedBy = pair.by;
        row.isRepeat = pair.isRepeat;
        if (!row.problem && !align(row, pair))
            return std::nullopt;
    }
    row.status = row.problem          ? Status::Error
                 : !target            ? Status::OnlyBaseline
                 : !baseline          ? Status::OnlyTarget
                 : row.isComparable() ? Status::Pending
                                      : Status::ShapeMismatch;
    return row;
}

Aligner::Assembled Aligner::assemble(const Entry& entry, const Entry* partner, Side side, bool isOneRank,
                                     Alignment& alignment) const {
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
    result.stepAxis = result.dims ? result.dims->tokenAxis().value_or(0) : 0;
    if (const std::optional<StepAxes>& axes = m_stepAxes[static_cast<std::size_t>(side)]) {
        result.stepAxis = result.dims ? result.stepAxis : axes->axisOf(entry, partner);
        result.isAxisOpen = !result.dims && steps.size() == 1;
        result.start = axes->startOf(entry, result.stepAxis);
        if (result.hasGrown = !result.dims && StepAxes::grows(entry); result.hasGrown)
            steps = {steps.back()};
    }
    requireJoinable(steps, result.stepAxis, "its steps");
    std::vector<Stretch> stretches;
    for (const TensorPtr& step : m_options.concatenatesSteps ? steps : std::vector<TensorPtr>())
        stretches.push_back({step, 0, step->shape()[result.stepAxis]});
    result.tensor = stretches.empty() ? steps.front() : stitched(std::move(stretches), result.stepAxis);
    return result;
}

TensorPtr Aligner::assembledAlone(const Entry& entry, Side side) const try {
    if (entry.damaged())
        return nullptr;
    Alignment unused;
    TensorPtr whole = assemble(entry, nullptr, side, m_options.perRank, unused).tensor;
    if (const SharedTokens* shared = m_passes.tokensAt(side, entry.step))
        for (const auto take : {&SharedTokens::tokensOf, &SharedTokens::sequencesOf})
            if (TensorPtr taken = (shared->*take)(whole, static_cast<std::size_t>(side)))
                return taken;
    return whole;
} catch (const Error&) { // it stays unmatched
    return nullptr;
}

const SharedTokens* Aligner::sharedTokensOf(const Partnership& pair) const {
    const SharedTokens* shared = m_passes.tokensAt(Side::Target, pair.target->step);
    return shared == m_passes.tokensAt(Side::Baseline, pair.baseline->step) ? shared : nullptr;
}

bool Aligner::takeSharedTokens(PairRow& row, Sides& sides, const SharedTokens& shared) const {
    auto& [x, y] = sides;
    if (Passes::describesBatch(row.name))
        return false;
    if (m_options.isLogits(row.name) || m_options.isLogits(row.targetName.value_or(""))) {
        if (const auto [baseline, target] = shared.lastTokensOf({x.tensor, y.tensor}); baseline) {
            row.viewText = counted(baseline->shape().front(), "last token") + ", matched by their ids";
            sides = {{{baseline}, {target}}};
            return true;
        }
    }
    for (const auto take : {&SharedTokens::tokensOf, &SharedTokens::sequencesOf}) {
        const TensorPtr baseline = (shared.*take)(x.tensor, 0);
        const TensorPtr target = (shared.*take)(y.tensor, 1);
        if (!baseline || !target)
            continue;
        const bool isOfTokens = take == &SharedTokens::tokensOf;
        row.baselineElements =
            isOfTokens ? baseline->count() / shared.count() * shared.baselineTokens() : x.tensor->count();
        row.viewText = isOfTokens ? shared.text() : "the sequences whose ids are equal";
        sides = {{{baseline}, {target}}};
        return true;
    }
    const bool hasTokens = shared.spansTokens(x.tensor->shape(), 0) && shared.spansTokens(y.tensor->shape(), 1);
    return !hasTokens && !shared.tokensOf(x.tensor, 0) == !shared.tokensOf(y.tensor, 1);
}

void Aligner::cutToCommonTokens(const PairRow& row, Sides& sides) const {
    auto& [x, y] = sides;
    for (const auto& [own, other] : {std::pair(&x, &y), std::pair(&y, &x)}) {
        const Shape& shape = own->tensor->shape();
        const auto fromEnd = static_cast<Index>(other->tensor->shape().size() - other->stepAxis);
        if (own->isAxisOpen && !other->isAxisOpen)
            own->stepAxis = std::max<Index>(std::ssize(shape) - fromEnd, 0);
        else if (own->isAxisOpen && shape.size() == other->tensor->shape().size() && shape != other->tensor->shape())
            own->stepAxis = std::min<std::size_t>(
                std::ranges::mismatch(shape, other->tensor->shape()).in1 - shape.begin(), shape.size() > 2 ? 1 : 0);
    }
    const Index start = std::max(x.start, y.start);
    const Index end = std::min(x.end(), y.end());
    if (start > 0 && end <= start)
        return;
    if (x.end() != y.end())
        m_warnings.push_back({.place = row.place(),
                              .cause = "the baseline has " + std::to_string(x.end()) + " tokens and the target " +
                                       std::to_string(y.end()) + ", so the longer is cut"});
    for (Assembled& side : sides)
        side.tensor = narrowed(side.tensor, side.stepAxis, start - side.start, end - start);
}

bool Aligner::applyView(PairRow& row, Sides& sides, const Partnership& pair) const {
    auto& [x, y] = sides;
    const bool mayAdapt = m_options.adapts && pair.by <= PairedBy::Map && pair.view.isEmpty();
    const View view = mayAdapt ? confirmedView(*x.tensor, *y.tensor) : pair.view;
    if (view.isEmpty())
        return true;
    if (!view.fits(x.tensor->shape(), y.tensor->shape())) {
        if (pair.by == PairedBy::Map)
            row.problem =
                std::make_shared<Problem>(Problem{m_options.map.path(), row.place(),
                                                  "the view '" + view.text() + "' does not fit the shapes " +
                                                      toText(x.tensor->shape()) + " and " + toText(y.tensor->shape())});
        return !row.problem;
    }
    view.applyTo(x.tensor, y.tensor);
    x.dims = y.dims = std::nullopt;
    row.view = view;
    row.viewText +=
        (row.viewText.empty() ? "" : "; ") + view.text((view.isOfBaseline ? pair.baseline : pair.target)->first().name);
    return true;
}

bool Aligner::align(PairRow& row, const Partnership& pair) const {
    const auto isPlain = [this](const Entry& entry, Side side) {
        return entry.steps.front().size() == 1 && !dimsOf(entry, side);
    };
    const SharedTokens* shared = sharedTokensOf(pair);
    if (!m_options.concatenatesSteps && !m_options.adapts && !shared && pair.view.isEmpty() &&
        isPlain(*pair.baseline, Side::Baseline) && isPlain(*pair.target, Side::Target))
        return true;
    if (m_stepAxes[0] && (StepAxes::isAttentionMap(*pair.baseline) || StepAxes::isAttentionMap(*pair.target)))
        return false;
    const auto alignment = std::make_shared<Alignment>();
    Sides sides;
    auto& [x, y] = sides;
    for (const Side side : {Side::Baseline, Side::Target}) {
        try {
            sides[static_cast<std::size_t>(side)] =
                assemble(side == Side::Baseline ? *pair.baseline : *pair.target,
                         side == Side::Baseline ? pair.target : pair.baseline, side, row.rank.has_value(), *alignment);
        } catch (const Error& error) {
            row.problem =
                std::make_shared<Problem>(problemOf(error, m_sides[static_cast<std::size_t>(side)]->path, row.place()));
            (side == Side::Baseline ? row.baseline : row.target) = nullptr;
            return true;
        }
    }
    row.baselineElements = x.tensor->count();
    alignment->shapes = {x.tensor->shape(), y.tensor->shape()};
    if (shared && !takeSharedTokens(row, sides, *shared))
        return false;
    const bool isTaken = !row.viewText.empty();
    if (m_options.concatenatesSteps && !isTaken &&
        (pair.view.isEmpty() || !pair.view.fits(x.tensor->shape(), y.tensor->shape()))) {
        cutToCommonTokens(row, sides);
        alignment->shapes = {x.tensor->shape(), y.tensor->shape()};
        if (x.hasGrown != y.hasGrown && x.tensor->count() != y.tensor->count()) // it has tokens on a second axis
            return false;
    }
    if (!applyView(row, sides, pair))
        return true;
    const MatchedAxes matched = matchAxes(x.tensor, x.dimsIfAny(), y.tensor, y.dimsIfAny());
    if (!matched.trouble.empty())
        m_warnings.push_back({.place = row.place(), .cause = matched.trouble});
    alignment->tokenAxis = isTaken && !row.view.part ? 0 : matched.tokenAxis;
    alignment->hasNoPadding = isTaken;
    row.baseline = matched.baseline;
    row.target = matched.target;
    row.alignment = alignment;
    return true;
}

} // namespace ts
