#include "core/pairing/ValueSearch.h"

#include "core/cpu/Parallel.h"
#include "core/pairing/Layouts.h"
#include "core/pairing/SampleIndex.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

namespace ts {
namespace {

/// How far off a pair may be, unless its dtypes explain more.
constexpr double usualDistance = 0.1;
/// Another tensor that is less than this many times as far is a rival.
constexpr double rivalFactor = 2;
/// Two tensors that are this near are one and its rounded copy.
constexpr double copyDistance = 0x1p-8;
/// Distances below this are f32's rounding, and their ratios mean nothing.
constexpr double leastDistance = 1e-5;

/// Two tensors whose samples are near.
using Edge = Match;

auto rankOfEdge(const Edge& edge) {
    return std::tuple(std::max(edge.distance, leastDistance), edge.view.intricacy(), edge.target, edge.baseline);
}

struct SearchSide {
    SearchSide(const Candidates& all, const Control& control) : candidates(all) {
        parallelFor(all.size(), [&](std::size_t at) {
            control.check();
            if (all[at].isFree && all[at].tensor)
                samples[at] = Sampler(*all[at].tensor).under({});
        });
        std::map<std::pair<std::uint64_t, Shape>, std::size_t> firsts;
        std::iota(originals.begin(), originals.end(), 0);
        for (std::size_t at = 0; at < all.size(); ++at)
            if (samples[at].isTelling())
                originals[at] = firsts.emplace(std::pair(samples[at].hash, shapeOf(at)), at).first->second;
    }

    const Shape& shapeOf(std::size_t at) const { return candidates[at].tensor->shape(); }
    bool takesPart(std::size_t at) const { return samples[at].isTelling() && originals[at] == at; }

    SampleIndex index() const {
        std::vector<SampleIndex::Item> items;
        for (std::size_t at = 0; at < samples.size(); ++at)
            if (takesPart(at))
                items.push_back({at, countOf(shapeOf(at)), &samples[at]});
        return SampleIndex(std::move(items));
    }

    /// Those that have no sure partner as they are stored.
    std::map<Shape, std::vector<std::size_t>> openByShape() const {
        std::map<Shape, std::vector<std::size_t>> open;
        for (std::size_t at = 0; at < samples.size(); ++at)
            if (takesPart(at) && !isSettled[at])
                open[shapeOf(at)].push_back(at);
        return open;
    }

    const Candidates& candidates;
    std::vector<Sample> samples = std::vector<Sample>(candidates.size());
    std::vector<std::size_t> originals = std::vector<std::size_t>(candidates.size());
    std::vector<bool> isSettled = std::vector<bool>(candidates.size());
};

/// The shapes that still look for partners on one side.
class WantedShapes {
public:
    explicit WantedShapes(const std::map<Shape, std::vector<std::size_t>>& open) {
        constexpr std::size_t mostPartShapes = 32;
        for (const auto& [shape, _] : open) {
            m_byCount[countOf(shape)].push_back(shape);
            m_commonest.push_back(shape);
        }
        std::ranges::stable_sort(m_commonest, std::greater(),
                                 [&](const Shape& shape) { return open.at(shape).size(); });
        m_commonest.resize(std::min(m_commonest.size(), mostPartShapes));
    }

    /// The views of a tensor of the other side that give one of them. The target's search has covered all the
    /// rearrangements but those that join axes of the baseline.
    std::vector<View> viewsOf(const Shape& shape, bool isOfBaseline) const {
        std::vector<View> views;
        if (const auto equal = m_byCount.find(countOf(shape)); equal != m_byCount.end()) {
            views = rearrangementsOf(shape);
            std::erase_if(views, [&](const View& view) {
                return std::ranges::none_of(equal->second, [&](const Shape& wanted) {
                    return (!isOfBaseline || squeezed(shape).size() > squeezed(wanted).size()) &&
                           view.fits(wanted, shape);
                });
            });
        }
        std::ranges::move(partsOf(shape, m_commonest), std::back_inserter(views));
        for (View& view : views)
            view.isOfBaseline = isOfBaseline;
        return views;
    }

private:
    std::map<Index, std::vector<Shape>> m_byCount;
    std::vector<Shape> m_commonest;
};

class ValueSearch {
public:
    ValueSearch(const Candidates& baseline, const Candidates& target, const Control& control)
        : m_baseline(baseline, control), m_target(target, control), m_control(control) {}

    ValueMatches run() {
        const SampleIndex baselines = m_baseline.index();
        findAsStored(baselines);
        findUnderViews(m_target, m_baseline, &baselines);
        findUnderViews(m_baseline, m_target, nullptr);
        std::ranges::stable_sort(m_edges, {}, rankOfEdge);
        return {withCopies(choose()), m_baseline.originals};
    }

private:
    using Edges = std::vector<const Edge*>;

    void gather(std::size_t tasks, const std::function<void(std::size_t, std::vector<Edge>&)>& find) {
        std::vector<std::vector<Edge>> found(tasks);
        parallelFor(tasks, [&](std::size_t task) {
            m_control.check();
            find(task, found[task]);
        });
        for (std::vector<Edge>& edges : found)
            std::ranges::move(edges, std::back_inserter(m_edges));
    }

    /// The nearest few are enough to show a rival.
    static auto nearest(const SampleIndex& index, const Sample& sample, Index count) {
        constexpr std::size_t most = 8;
        auto found = index.near(sample, count);
        std::ranges::stable_sort(found, {}, &decltype(found)::value_type::second);
        found.resize(std::min(found.size(), most));
        return found;
    }

    void findAsStored(const SampleIndex& baselines) {
        gather(m_target.samples.size(), [&](std::size_t target, std::vector<Edge>& edges) {
            if (!m_target.takesPart(target))
                return;
            const Sample& sample = m_target.samples[target];
            for (const auto& [baseline, distance] : nearest(baselines, sample, countOf(m_target.shapeOf(target))))
                if (const std::optional<View> view =
                        plainViewBetween(m_baseline.shapeOf(baseline), m_target.shapeOf(target)))
                    edges.push_back({baseline, target, PairedBy::Value, *view, distance});
        });
        for (const Edge& edge : m_edges)
            if (edge.distance < sureDistance)
                m_baseline.isSettled[edge.baseline] = m_target.isSettled[edge.target] = true;
    }

    /// Each view is tried on a batch of tensors of one shape, which share its positions.
    void findUnderViews(const SearchSide& viewed, const SearchSide& other, const SampleIndex* known) {
        // Of many thousands of leftovers, each is tried under only its likeliest views.
        constexpr std::size_t mostTries = 250'000;
        constexpr std::size_t fewestViews = 24;
        constexpr std::size_t batchSize = 64;
        const bool isOfBaseline = &viewed == &m_baseline;
        const auto open = viewed.openByShape();
        const WantedShapes wanted(other.openByShape());
        std::vector<std::span<const std::size_t>> batches;
        std::size_t total = 0;
        for (const auto& [_, members] : open) {
            total += members.size();
            for (std::size_t first = 0; first < members.size(); first += batchSize)
                batches.push_back(std::span(members).subspan(first, std::min(batchSize, members.size() - first)));
        }
        if (batches.empty())
            return;
        const std::optional<SampleIndex> own = known ? std::nullopt : std::optional(other.index());
        gather(batches.size(), [&](std::size_t batch, std::vector<Edge>& edges) {
            std::vector<View> views = wanted.viewsOf(viewed.shapeOf(batches[batch].front()), isOfBaseline);
            views.resize(std::min(views.size(), std::max(fewestViews, mostTries / total)));
            tryViews(viewed, batches[batch], views, known ? *known : *own, edges);
        });
    }

    void tryViews(const SearchSide& viewed, std::span<const std::size_t> batch, const std::vector<View>& views,
                  const SampleIndex& others, std::vector<Edge>& edges) const {
        const Shape& shape = viewed.shapeOf(batch.front());
        std::vector<std::pair<Index, std::vector<Index>>> probes;
        for (const View& view : views) {
            const Index count = countOf(*view.shapeAfter(shape));
            probes.emplace_back(count, view.sourcesOf(samplePositions(count), shape));
        }
        for (const std::size_t own : batch) {
            Sampler sampler(*viewed.candidates[own].tensor);
            const auto isExplained = [&, before = edges.size()] {
                return edges.size() > before && !edges.back().view.part && edges.back().distance < leastDistance;
            };
            for (std::size_t at = 0; at < views.size() && !isExplained(); ++at) {
                const View& view = views[at];
                const Sample sample = sampler.at(probes[at].second);
                for (const auto& [other, distance] : nearest(others, sample, probes[at].first)) {
                    const Edge edge{view.isOfBaseline ? own : other, view.isOfBaseline ? other : own, PairedBy::Value,
                                    view, distance};
                    if (view.fits(m_baseline.shapeOf(edge.baseline), m_target.shapeOf(edge.target)))
                        edges.push_back(edge);
                }
            }
        }
    }

    /// One side of an edge, as it was held against the other.
    Sample sampleIn(const Edge& edge, bool isOfBaseline) const {
        const SearchSide& side = isOfBaseline ? m_baseline : m_target;
        const std::size_t at = isOfBaseline ? edge.baseline : edge.target;
        return edge.view.isOfBaseline == isOfBaseline && !edge.view.isEmpty()
                   ? Sampler(*side.candidates[at].tensor).under(edge.view)
                   : side.samples[at];
    }

    /// `others` share one end with the edge, and the nearest comes first. Copies of its other end are no rivals.
    bool hasRival(const Edge& edge, const Edges& others, bool areBaselines) const {
        const double distance = std::max(edge.distance, leastDistance);
        for (const Edge* other : others) {
            if (other->distance >= rivalFactor * distance)
                break;
            if (areBaselines ? other->baseline == edge.baseline : other->target == edge.target)
                continue;
            if (rivalFactor * other->distance < distance && distance > leastDistance)
                return true;
            // If the common end is seen in two ways, the others are two layouts of it.
            const bool isCommonViewed =
                edge.view.isOfBaseline != areBaselines || other->view.isOfBaseline != areBaselines;
            if (std::max(other->distance, distance) > copyDistance &&
                !(isCommonViewed && sampleIn(edge, !areBaselines).hash != sampleIn(*other, !areBaselines).hash) &&
                distanceBetween(sampleIn(edge, areBaselines), sampleIn(*other, areBaselines)) > copyDistance)
                return true;
        }
        return false;
    }

    std::vector<Match> choose() const {
        std::map<Match::Place, Edges> ofBaseline;
        std::map<Match::Place, Edges> ofTarget;
        for (const Edge& edge : m_edges) {
            ofBaseline[edge.place()].push_back(&edge);
            ofTarget[edge.placeInTarget()].push_back(&edge);
        }
        std::vector<Match> matches;
        for (const auto& [place, edges] : ofBaseline) {
            const Edge& best = *edges.front();
            const bool isPairedWhole = !matches.empty() && matches.back().place() == Match::Place(place.first, {});
            const double limit = std::max(
                {usualDistance, m_baseline.candidates[best.baseline].noise, m_target.candidates[best.target].noise});
            if (!isPairedWhole && best.distance <= limit && !hasRival(best, edges, false) &&
                !hasRival(best, ofTarget.at(best.placeInTarget()), true))
                matches.push_back(best);
        }
        return matches;
    }

    /// The copies of a baseline pair in turn with its partner's copies of the same kind, and then with the last of
    /// them.
    std::vector<Match> withCopies(const std::vector<Match>& matches) const {
        const auto groupsOf = [](const SearchSide& side) {
            std::vector<std::vector<std::size_t>> groups(side.originals.size());
            for (std::size_t at = 0; at < groups.size(); ++at)
                groups[side.originals[at]].push_back(at);
            return groups;
        };
        const auto baselines = groupsOf(m_baseline);
        const auto targets = groupsOf(m_target);
        std::vector<Match> all;
        for (const Match& match : matches) {
            std::vector<std::size_t> partners = targets[match.target];
            std::erase_if(partners, [&](std::size_t copy) {
                return withoutDigits(m_target.candidates[copy].name) !=
                       withoutDigits(m_target.candidates[match.target].name);
            });
            for (std::size_t turn = 0; const std::size_t copy : baselines[match.baseline])
                all.push_back(
                    {copy, partners[std::min(turn++, partners.size() - 1)], match.by, match.view, match.distance});
        }
        std::ranges::sort(all, {}, &Match::place);
        return all;
    }

    SearchSide m_baseline;
    SearchSide m_target;
    const Control& m_control;
    std::vector<Edge> m_edges;
};

} // namespace

ValueMatches matchByValue(const Candidates& baseline, const Candidates& target, const Control& control) {
    return ValueSearch(baseline, target, control).run();
}

} // namespace ts
