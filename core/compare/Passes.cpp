#include "core/compare/Passes.h"

#include "core/base/Text.h"
#include "core/compare/Padding.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

namespace ts {
namespace {

bool namesPositions(std::string_view name) {
    return name.ends_with("position_ids") || name.ends_with("positions");
}

bool namesSequenceEnds(std::string_view name) {
    return name.ends_with("cu_seqlens_q") || name.ends_with("cu_seqlens") || name.ends_with("query_start_loc");
}

/// The position of a sequence's last token among logits that hold all positions, or only the last ones.
std::optional<Index> lastPositionIn(const Tensor& logits, const Batch& batch, std::size_t sequence) {
    const Index positions = logits.count() / logits.shape().back();
    if (positions == countOf(batch.shape))
        return batch.sequences[sequence].places.back();
    return positions == std::ssize(batch.sequences) ? std::optional(static_cast<Index>(sequence)) : std::nullopt;
}

} // namespace

struct Passes::Pass {
    std::optional<Index> step;
    Batch::Marks marks;
    TensorPtr logits;
    /// It has two sets of ids, as an encoder with a decoder has, or its ranks share them out.
    bool isAmbiguous = false;
    Batch batch;
    /// It gives each sequence of the pass before one more token.
    bool isDecoding = false;
};

std::string_view keyOf(Parting::Kind kind) {
    constexpr std::array keys{"near_tie", "clear", "unknown"};
    return keys[static_cast<std::size_t>(kind)];
}

std::string Parting::text() const {
    const std::string why =
        kind == Kind::Unknown   ? "Without the logits of the step before, it may have been no near tie"
        : kind == Kind::NearTie ? fmt::format("It was a near tie, with a margin of {:.3g}", choice.margin)
                                : fmt::format("It was no near tie: the margin is {:.3g}", choice.margin);
    return fmt::format(
        "The generations part at step {}, whose input is {}. {}. That step and later ones are not compared.", step,
        choice.choicesText(), why);
}

bool Passes::describesBatch(std::string_view name) {
    return namesPadding(name, usualPadding) || namesPositions(name) || namesSequenceEnds(name) ||
           name.ends_with("seq_lens");
}

std::vector<Passes::Pass> Passes::passesOf(const Dump& dump, std::optional<Index> onlyStep,
                                           const PairingOptions& options) {
    const auto namesIds = [](const DumpEntry& entry) { return entry.tensor && entry.name.ends_with("input_ids"); };
    if (std::ranges::none_of(dump.entries, namesIds))
        return {};
    std::map<std::optional<Index>, Pass> byStep;
    for (const DumpEntry& entry : dump.entries) {
        const std::optional<Index> step = entry.place ? std::optional(entry.place->step) : std::nullopt;
        if (!entry.tensor || (step && onlyStep && step != onlyStep))
            continue;
        Pass& pass = byStep.try_emplace(step, Pass{step}).first->second;
        if (namesIds(entry) && pass.marks.ids)
            pass.isAmbiguous = pass.isAmbiguous || Batch::read({entry.tensor}).value_or(Batch()).ids !=
                                                       Batch::read({pass.marks.ids}).value_or(Batch()).ids;
        else if (namesIds(entry))
            pass.marks.ids = entry.tensor;
        else if (namesPadding(entry.name, options.padding == noPadding ? usualPadding : options.padding))
            pass.marks.mask = pass.marks.mask && entry.tensor->shape().size() > 2 ? pass.marks.mask : entry.tensor;
        else if (namesPositions(entry.name) && isInteger(entry.tensor->type()))
            pass.marks.positions = entry.tensor;
        else if (namesSequenceEnds(entry.name))
            pass.marks.ends = entry.tensor;
        else if (options.isLogits(entry.name) && !entry.tensor->shape().empty() && entry.tensor->count() > 0)
            pass.logits = entry.tensor;
    }
    std::vector<Pass> passes;
    for (auto& [_, pass] : byStep) {
        std::optional<Batch> batch = pass.marks.ids && !pass.isAmbiguous ? Batch::read(pass.marks) : std::nullopt;
        if (!batch)
            continue;
        pass.isDecoding =
            !passes.empty() && passes.back().step == pass.step.value_or(0) - 1 && batch->continues(passes.back().batch);
        if (pass.isDecoding)
            batch->splitInto(passes.back().batch.sequences.size());
        pass.batch = std::move(*batch);
        passes.push_back(std::move(pass));
    }
    return passes;
}

Passes::Passes(const Dump& baseline, const Dump& target, const PairingOptions& options, std::vector<Problem>& warnings)
    : m_stepDistance(options.stepDistance()), m_warnings(warnings) {
    if (options.keepsPositions)
        return;
    try {
        std::vector<Pass> xs = passesOf(baseline, options.baselineStep, options);
        std::vector<Pass> ys = xs.empty() ? std::vector<Pass>() : passesOf(target, options.targetStep, options);
        if (ys.empty())
            return;
        std::vector<std::array<Pass*, 2>> pairs;
        if (!xs.front().step || !ys.front().step)
            pairs.push_back({&xs.front(), &ys.front()});
        else
            for (Pass& y : ys)
                if (const auto x = std::ranges::lower_bound(xs, y.step.value_or(0) + m_stepDistance, {}, &Pass::step);
                    x != xs.end() && x->step == y.step.value_or(0) + m_stepDistance)
                    pairs.push_back({&*x, &y});
        follow(pairs, !options.concatenatesSteps);
        if (options.concatenatesSteps)
            join(xs, ys);
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): the row of that tensor says why it cannot be read
    }
}

void Passes::follow(const std::vector<std::array<Pass*, 2>>& pairs, bool sharesTokens) {
    std::vector<SharedTokens::SequencePair> equal;
    for (std::size_t at = 0; at < pairs.size(); ++at) {
        const auto& [x, y] = pairs[at];
        const bool goesOn = at > 0 && x->isDecoding && y->isDecoding;
        const std::vector<SharedTokens::SequencePair> matched =
            goesOn ? equal : SharedTokens::match(x->batch, y->batch);
        equal = matched;
        std::erase_if(equal, [&, &xs = x->batch.sequences, &ys = y->batch.sequences](const auto& pair) {
            return goesOn ? xs[pair[0]].ids.back() != ys[pair[1]].ids.back() : xs[pair[0]].ids != ys[pair[1]].ids;
        });
        if (goesOn && equal != matched)
            return part(pairs[at - 1], pairs[at], *std::ranges::mismatch(matched, equal).in1);
        if (goesOn && sharesTokens &&
            (x->batch.tokenCount() == std::ssize(x->batch.sequences) ||
             y->batch.tokenCount() == std::ssize(y->batch.sequences)))
            for (Pass* pass : {x, y}) // a generation without a cache is given all its tokens again
                pass->batch.keepLastTokens();
        const bool haveOneShape = squeezed(x->batch.shape) == squeezed(y->batch.shape);
        if (!sharesTokens || matched.empty() || (haveOneShape && !goesOn && x->batch.ids == y->batch.ids))
            continue;
        // Batches of one layout that differ in a sequence hold different inputs, and that is a finding.
        const auto shared = std::make_shared<const SharedTokens>(x->batch, y->batch, matched);
        if (haveOneShape && shared->areInPlace() &&
            (goesOn || matched.size() < std::min(x->batch.sequences.size(), y->batch.sequences.size())))
            continue;
        warnOfLoneSequences(x->batch, y->batch, matched.size());
        m_byStep[0][x->step] = m_byStep[1][y->step] = shared;
    }
}

void Passes::part(const std::array<Pass*, 2>& before, const std::array<Pass*, 2>& now,
                  SharedTokens::SequencePair pair) {
    Parting& parting = m_parting.emplace(now[1]->step.value_or(0));
    std::array<Index, 2> positions{};
    bool isKnown = before[0]->logits && before[1]->logits &&
                   before[0]->logits->shape().back() == before[1]->logits->shape().back();
    for (std::size_t side = 0; side < 2; ++side) {
        const Index token = parting.choice.tokens[side] = now[side]->batch.sequences[pair[side]].ids.back();
        const auto position =
            isKnown ? lastPositionIn(*before[side]->logits, before[side]->batch, pair[side]) : std::nullopt;
        isKnown = position && token >= 0 && token < before[side]->logits->shape().back();
        positions[side] = position.value_or(0);
    }
    if (isKnown)
        parting.kind = isNearTie(*before[0]->logits, *before[1]->logits, positions, parting.choice)
                           ? Parting::Kind::NearTie
                           : Parting::Kind::Clear;
}

void Passes::join(const std::vector<Pass>& baseline, const std::vector<Pass>& target) {
    std::array batches{baseline.front().batch, target.front().batch};
    for (const Side side : {Side::Baseline, Side::Target}) {
        for (const Pass& pass : std::span(side == Side::Baseline ? baseline : target).subspan(1)) {
            Batch& joined = batches[static_cast<std::size_t>(side)];
            if (endOf(side) && pass.step >= endOf(side))
                break;
            if (!pass.isDecoding || pass.batch.shape.size() != joined.shape.size())
                return;
            if (pass.batch.ids.size() == joined.sequences.size())
                joined.append(pass.batch);
            else
                joined = pass.batch;
        }
    }
    const std::vector<SharedTokens::SequencePair> matched = SharedTokens::match(batches[0], batches[1]);
    const auto shared = std::make_shared<const SharedTokens>(batches[0], batches[1], matched);
    if (matched.empty() || (shared->areInPlace() && batches[0].sequences.size() == batches[1].sequences.size()))
        return;
    warnOfLoneSequences(batches[0], batches[1], matched.size());
    m_byStep[0][std::nullopt] = m_byStep[1][std::nullopt] = shared;
}

void Passes::warnOfLoneSequences(const Batch& baseline, const Batch& target, std::size_t pairs) {
    if (pairs < std::max(baseline.sequences.size(), target.sequences.size()) && !std::exchange(m_hasWarned, true))
        m_warnings.push_back(
            {.cause = fmt::format("of the baseline's {} and the target's {}, only {} the same ids",
                                  counted(std::ssize(baseline.sequences), "sequence"), target.sequences.size(),
                                  pairs == 1 ? "1 has" : std::to_string(pairs) + " have"),
             .remedy = "the others are not compared"});
}

std::optional<Index> Passes::endOf(Side side) const {
    return m_parting ? std::optional(m_parting->step + (side == Side::Baseline ? m_stepDistance : 0)) : std::nullopt;
}

const SharedTokens* Passes::tokensAt(Side side, std::optional<Index> step) const {
    const auto& byStep = m_byStep[static_cast<std::size_t>(side)];
    const auto found = byStep.find(step);
    return found == byStep.end() ? nullptr : found->second.get();
}

} // namespace ts
