#include "core/pairing/Remainders.h"

#include "core/base/Error.h"
#include "core/pairing/Layouts.h"
#include "core/pairing/Sample.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace ts {
namespace {

/// The floating tensors of one side that have no partner.
struct Remainder {
    Remainder(const Candidates& all, const std::vector<Match>& matches, std::size_t Match::* end) {
        std::vector<bool> isPaired(all.size());
        std::size_t afterLast = 0;
        for (const Match& match : matches) {
            isPaired[match.*end] = true;
            afterLast = std::max(afterLast, match.*end + 1);
        }
        for (std::size_t at = 0; at < all.size(); ++at) {
            if (!all[at].isFree || !all[at].tensor || isInteger(all[at].tensor->type()))
                continue;
            ++tensorsOfSize[all[at].tensor->count()];
            if (!isPaired[at])
                open.push_back(at);
            if (at >= afterLast)
                tail.push_back(at);
        }
    }

    std::vector<std::size_t> open;
    /// Those after the last pair.
    std::vector<std::size_t> tail;
    /// Paired ones too.
    std::map<Index, int> tensorsOfSize;
};

/// The two logits of a classifier are too few for a sample.
double gapOfStarts(const Tensor& x, const Tensor& y) {
    const Index count = std::min<Index>(x.count(), Sample::mostValues);
    Wide gap = 0;
    try {
        const std::vector<Wide> others = y.valuesIn(0, count);
        for (std::size_t at = 0; const Wide value : x.valuesIn(0, count))
            gap += std::abs(value - others[at++]);
    } catch (const Error&) { // its row says so
        return 0;
    }
    return static_cast<double>(gap);
}

/// Of the tensors of its shape that end the other dump, the nearest: a product may precede it, and a softmax follow.
std::optional<Match> outputFor(std::size_t logits, bool isOfBaseline, const Candidates& baseline,
                               const Candidates& target, const std::vector<std::size_t>& outputs) {
    std::optional<Match> best;
    for (const std::size_t output : outputs) {
        Match match{isOfBaseline ? logits : output, isOfBaseline ? output : logits, PairedBy::Convention};
        const Tensor& x = *baseline[match.baseline].tensor;
        const Tensor& y = *target[match.target].tensor;
        if (!match.view.fits(x.shape(), y.shape()))
            continue;
        match.distance = gapOfStarts(x, y);
        if (!best || !(match.distance > best->distance))
            best = match;
    }
    return best;
}

void matchOutputs(const Candidates& baseline, const Candidates& target, std::vector<Match>& matches) {
    constexpr std::size_t mostLogits = 2; // a head, and the model's output
    for (const bool isOfBaseline : {true, false}) {
        const Remainder xs(baseline, matches, &Match::baseline);
        const Remainder ys(target, matches, &Match::target);
        std::vector<std::size_t> logits = (isOfBaseline ? xs : ys).tail;
        std::erase_if(logits, [&](std::size_t at) { return !(isOfBaseline ? baseline : target)[at].isLogits; });
        for (const std::size_t at : logits.size() <= mostLogits ? logits : std::vector<std::size_t>())
            if (const auto match = outputFor(at, isOfBaseline, baseline, target, (isOfBaseline ? ys : xs).tail))
                matches.push_back(*match);
    }
}

void matchLoneWeights(const Candidates& baseline, const Candidates& target, std::vector<Match>& matches) {
    const Remainder xs(baseline, matches, &Match::baseline);
    const Remainder ys(target, matches, &Match::target);
    if (4 * std::min(xs.open.size(), ys.open.size()) >= matches.size())
        return;
    std::map<Index, std::size_t> loneInTarget;
    for (const std::size_t y : ys.open)
        if (ys.tensorsOfSize.at(target[y].tensor->count()) == 1)
            loneInTarget.emplace(target[y].tensor->count(), y);
    for (const std::size_t x : xs.open) {
        const Tensor& own = *baseline[x].tensor;
        const auto y = loneInTarget.find(own.count());
        if (y != loneInTarget.end() && xs.tensorsOfSize.at(own.count()) == 1 &&
            (baseline[x].name.ends_with("weight") || target[y->second].name.ends_with("weight")))
            if (const std::vector<WeighedView> views = viewsBetween(own, *target[y->second].tensor); !views.empty())
                matches.push_back({x, y->second, PairedBy::Convention,
                                   views.front().distance < 1
                                       ? views.front().view
                                       : std::ranges::min(
                                             views, {}, [](const WeighedView& each) { return each.view.intricacy(); })
                                             .view});
    }
}

} // namespace

void matchRemainders(const Candidates& baseline, const Candidates& target, std::vector<Match>& matches) {
    if (matches.empty()) // nothing shows that they are the same model
        return;
    matchOutputs(baseline, target, matches);
    matchLoneWeights(baseline, target, matches);
}

std::optional<std::size_t> firstLostOf(const Candidates& baseline, const Candidates& target,
                                       const std::vector<Match>& matches) {
    // A few may be heads that differ, such as two ways of pooling.
    constexpr std::size_t fewestLost = 8;
    // Equal ids say nothing of the model, so with no other pair everything is lost.
    const auto taken = std::ranges::count(baseline, false, &Candidate::isFree);
    const auto ids = std::ranges::count_if(
        baseline, [](const Candidate& each) { return !each.isFree && each.tensor && isInteger(each.tensor->type()); });
    if (matches.empty() && (ids == 0 || ids < taken))
        return std::nullopt;
    std::multiset<Index> sizes;
    for (const std::size_t at : Remainder(target, matches, &Match::target).tail)
        sizes.insert(target[at].tensor->count());
    std::vector<std::size_t> lost = Remainder(baseline, matches, &Match::baseline).tail;
    std::erase_if(lost, [&](std::size_t at) { return !sizes.extract(baseline[at].tensor->count()); });
    const std::size_t paired = matches.size() + taken - ids;
    return lost.size() >= std::min(fewestLost, paired + 1) ? std::optional(lost.front()) : std::nullopt;
}

} // namespace ts
