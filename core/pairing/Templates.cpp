#include "core/pairing/Templates.h"

#include "core/base/Text.h"
#include "core/pairing/Sample.h"

#include <algorithm>
#include <map>

namespace ts {
namespace {

/// The names that differ only in one number, by that number.
using Family = std::map<Index, std::size_t>;

class Families {
public:
    struct Membership {
        std::size_t family = 0;
        Index number = 0;
    };

    explicit Families(const Candidates& candidates) : m_memberships(candidates.size()) {
        for (std::size_t at = 0; at < candidates.size(); ++at) {
            if (!candidates[at].isFree || !candidates[at].tensor)
                continue;
            const std::string& name = candidates[at].name;
            for (auto end = name.begin(); end != name.end();) {
                const auto start = std::find_if(end, name.end(), isDigit);
                end = std::find_if_not(start, name.end(), isDigit);
                if (const auto number = parseNumber<std::int32_t>(std::string_view(start, end)))
                    add(at, {{name.begin(), start}, {end, name.end()}}, *number);
            }
            // The first of a series often has no number: `linear` before `linear_1`, and `out` before `out#2`.
            add(at, {name + "_", ""}, 0);
            add(at, {name + "#", ""}, 1);
        }
        for (std::vector<Membership>& own : m_memberships)
            std::erase_if(own, [this](const Membership& each) { return m_families[each.family].size() < 2; });
    }

    const Family& operator[](std::size_t family) const { return m_families[family]; }
    const std::vector<Membership>& of(std::size_t candidate) const { return m_memberships[candidate]; }

private:
    void add(std::size_t candidate, std::pair<std::string, std::string> around, Index number) {
        const auto [known, isNew] = m_known.emplace(std::move(around), m_families.size());
        if (isNew)
            m_families.emplace_back();
        m_families[known->second].emplace(number, candidate);
        m_memberships[candidate].push_back({known->second, number});
    }

    std::map<std::pair<std::string, std::string>, std::size_t> m_known;
    std::vector<Family> m_families;
    std::vector<std::vector<Membership>> m_memberships;
};

/// The numbers of the sure pairs between two families.
using Votes = std::map<Index, Index>;

struct NumberLine {
    Index slope = 1;
    Index offset = 0;

    Index at(Index number) const { return slope * number + offset; }
    std::size_t supportIn(const Votes& votes) const {
        return std::ranges::count_if(votes, [this](const auto& vote) { return at(vote.first) == vote.second; });
    }
};

/// The line through two neighbouring votes that most of them are on.
std::optional<NumberLine> lineThrough(const Votes& votes) {
    constexpr int mostTries = 16;
    int tries = 0;
    for (auto vote = votes.begin(); std::next(vote) != votes.end() && tries++ < mostTries; ++vote) {
        for (auto later = std::next(vote); later != votes.end() && std::distance(vote, later) <= 3; ++later) {
            const Index slope = (later->second - vote->second) / (later->first - vote->first);
            const NumberLine line{slope, vote->second - slope * vote->first};
            if (const std::size_t support = line.supportIn(votes);
                slope > 0 && support >= 2 && 2 * support >= votes.size())
                return line;
        }
    }
    return std::nullopt;
}

/// An exporter that numbers all its values in one series leaves gaps of any size, but keeps the order.
void numberByRank(Family& family, Votes& votes) {
    Family ranked;
    std::map<Index, Index> ranks;
    for (const auto& [number, candidate] : family)
        ranked.emplace(ranks[number] = std::ssize(ranked), candidate);
    for (auto& [_, number] : votes)
        number = ranks.at(number);
    family = std::move(ranked);
}

class TemplateLearner {
public:
    TemplateLearner(const Candidates& baseline, const Candidates& target, const std::vector<Match>& sure)
        : m_baseline(baseline), m_target(target) {
        for (const Match& match : sure) {
            m_sure.emplace(match.place(), &match);
            for (const Families::Membership& x : m_baselineFamilies.of(match.baseline))
                for (const Families::Membership& y : m_targetFamilies.of(match.target))
                    m_votes[{x.family, y.family, match.view}].emplace(x.number, y.number);
        }
    }

    std::vector<Proposal> run() {
        // Names with two numbers, as of layers and experts, have a family for each.
        std::map<std::size_t, std::size_t> mostVotes;
        for (const auto& [key, votes] : m_votes)
            mostVotes[std::get<0>(key)] = std::max(mostVotes[std::get<0>(key)], votes.size());
        std::vector<Proposal> proposals;
        for (const auto& [key, votes] : m_votes)
            if (const auto& [x, y, view] = key; 2 * votes.size() > mostVotes[x])
                if (Proposal proposal = learn(m_baselineFamilies[x], m_targetFamilies[y], view, votes);
                    proposal.support > 0)
                    proposals.push_back(std::move(proposal));
        std::ranges::stable_sort(proposals, std::greater(), &Proposal::support);
        return proposals;
    }

private:
    Proposal learn(const Family& baseline, const Family& target, const View& view, Votes votes) const {
        const auto [number, partner] = *votes.begin();
        if (votes.size() == 1 && number == partner && baseline.rbegin()->first == target.rbegin()->first)
            return follow(baseline, target, view, {});
        if (const std::optional<NumberLine> line = lineThrough(votes);
            line && (votes.size() > 2 || !isSparse(target) || number == partner))
            return follow(baseline, target, view, *line);
        if (!isSparse(target))
            return votes.size() == 1 ? fromOneVote(baseline, target, view, votes) : Proposal();
        Family ranked = target;
        numberByRank(ranked, votes);
        if (votes.size() == 1)
            return fromOneVote(baseline, ranked, view, votes);
        const std::optional<NumberLine> line = lineThrough(votes);
        return line ? follow(baseline, ranked, view, *line) : Proposal();
    }

    static bool isSparse(const Family& family) { return family.rbegin()->first >= 2 * std::ssize(family); }

    /// A fault in the second layer leaves only the first to learn from. The layers then share the target's family
    /// equally, and every shape must bear that out.
    Proposal fromOneVote(const Family& baseline, const Family& target, const View& view, const Votes& votes) const {
        const Index slope = (target.rbegin()->first + 1) / (baseline.rbegin()->first + 1);
        const auto [number, partner] = *votes.begin();
        const NumberLine line{slope, partner - slope * number};
        if (slope < 1 || line.offset < 0 || line.offset > slope + 1)
            return {};
        Proposal proposal = follow(baseline, target, view, line);
        // Unrelated values are 1.4 apart, and even a broken model stays nearer in most layers.
        const auto related =
            std::ranges::count_if(proposal.matches, [](const Match& match) { return match.distance < 1.1; });
        return proposal.matches.size() + 1 >= baseline.size() && 2 * related >= std::ssize(proposal.matches)
                   ? proposal
                   : Proposal();
    }

    Proposal follow(const Family& baseline, const Family& target, const View& view, NumberLine line) const {
        Proposal proposal;
        for (const auto& [number, x] : baseline) {
            const auto y = target.find(line.at(number));
            if (y == target.end() || !view.fits(m_baseline[x].tensor->shape(), m_target[y->second].tensor->shape()))
                continue;
            Match match{x, y->second, PairedBy::Template, view};
            const auto sure = m_sure.find(match.place());
            const bool isSure =
                sure != m_sure.end() && sure->second->target == match.target && sure->second->view == view;
            match.distance = isSure ? sure->second->distance
                                    : distanceUnder(view, *m_baseline[x].tensor, *m_target[match.target].tensor);
            proposal.support += isSure ? 1 : 0;
            proposal.matches.push_back(isSure ? *sure->second : match);
        }
        return proposal;
    }

    const Candidates& m_baseline;
    const Candidates& m_target;
    Families m_baselineFamilies{m_baseline};
    Families m_targetFamilies{m_target};
    std::map<Match::Place, const Match*> m_sure;
    std::map<std::tuple<std::size_t, std::size_t, View>, Votes> m_votes;
};

} // namespace

std::vector<Proposal> learnTemplates(const Candidates& baseline, const Candidates& target,
                                     const std::vector<Match>& sure) {
    return sure.empty() ? std::vector<Proposal>() : TemplateLearner(baseline, target, sure).run();
}

} // namespace ts
