#include "core/pairing/Leftovers.h"

#include "core/pairing/NodeNames.h"
#include "core/pairing/Remainders.h"
#include "core/pairing/Sample.h"
#include "core/pairing/ValueSearch.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace ts {
namespace {

/// Weighs what the values found against what the names propose.
class Arbiter {
public:
    Arbiter(const ValueMatches& found, std::vector<Proposal> proposals)
        : m_originals(found.originals), m_proposals(std::move(proposals)) {
        for (const Match& match : found.matches)
            m_chosen.emplace(match.place(), match);
    }

    std::vector<Match> run() {
        dropRefuted();
        for (const Proposal& proposal : m_proposals)
            for (const Match& match : proposal.matches)
                if (proposal.support >= 2)
                    m_claims.emplace(match.placeInTarget(), originalOf(match));
        for (const auto& [_, match] : m_chosen)
            if (match.distance < sureDistance)
                m_owners.emplace(match.placeInTarget(), originalOf(match));
        std::set<Match::Place> decided;
        for (const Proposal& proposal : m_proposals) {
            for (const Match& match : proposal.matches) {
                if (decided.contains(match.place()) || !mayTake(match, proposal.support))
                    continue;
                decided.insert(match.place());
                if (const auto [chosen, isNew] = m_chosen.emplace(match.place(), match);
                    !isNew && overrules(match, proposal.support, chosen->second))
                    chosen->second = match;
                m_owners.emplace(m_chosen.at(match.place()).placeInTarget(), originalOf(match));
            }
        }
        return withCopiesFollowing();
    }

private:
    Match::Place originalOf(const Match& match) const { return {m_originals[match.baseline], match.place().second}; }

    /// A fault spreads to what follows it, and a wrong pair does not. So a way of naming is wrong if most of its pairs
    /// are several times as far off as the pairs just after them.
    void dropRefuted() {
        constexpr std::size_t followers = 9;
        std::map<std::size_t, double> distances;
        const auto note = [&](const Match& match) {
            double& least = distances.emplace(m_originals[match.baseline], match.distance).first->second;
            least = std::min(least, match.distance);
        };
        for (const auto& [_, match] : m_chosen)
            note(match);
        for (const Proposal& proposal : m_proposals)
            std::ranges::for_each(proposal.matches, note);
        const auto standsOut = [&](const Match& match) {
            std::vector<double> later;
            for (auto next = distances.upper_bound(match.baseline); next != distances.end() && later.size() < followers;
                 ++next)
                later.push_back(next->second);
            std::ranges::sort(later);
            return !later.empty() && std::isfinite(match.distance) && match.distance > 4 * sureDistance &&
                   match.distance > 8 * later[later.size() / 2];
        };
        std::erase_if(m_proposals, [&](const Proposal& proposal) {
            if (2 * std::ranges::count_if(proposal.matches, standsOut) <= std::ssize(proposal.matches))
                return false;
            for (const Match& match : proposal.matches)
                if (match.by == PairedBy::Value && standsOut(match))
                    m_chosen.erase(match.place());
            return true;
        });
    }

    /// It takes a template of several layers to give away a tensor that surely holds another's values.
    bool mayTake(const Match& match, std::size_t support) const {
        const auto owner = m_owners.find(match.placeInTarget());
        return support >= 2 || match.by == PairedBy::Value || owner == m_owners.end() ||
               owner->second == originalOf(match);
    }

    /// Values that turn up in another layer's tensor, or in another layout than in the other layers, are a fault.
    bool overrules(const Match& proposed, std::size_t support, const Match& found) const {
        if (found.distance >= sureDistance && proposed.distance <= 2 * found.distance)
            return true;
        if (support < 2 || proposed.distance < sureDistance)
            return false;
        const auto claim = m_claims.find(found.placeInTarget());
        return found.distance >= sureDistance || found.target == proposed.target ||
               (claim != m_claims.end() && claim->second != originalOf(found));
    }

    std::vector<Match> withCopiesFollowing() const {
        std::vector<Match> matches;
        std::map<std::size_t, const Match*> ofOriginals;
        std::vector<bool> isPaired(m_originals.size());
        for (const auto& [place, match] : m_chosen) {
            if (place.second && m_chosen.contains({place.first, std::nullopt}))
                continue;
            matches.push_back(match);
            isPaired[match.baseline] = true;
            if (!place.second)
                ofOriginals.emplace(m_originals[match.baseline], &match);
        }
        for (std::size_t copy = 0; copy < m_originals.size(); ++copy)
            if (const auto original = ofOriginals.find(m_originals[copy]);
                !isPaired[copy] && original != ofOriginals.end())
                matches.emplace_back(*original->second).baseline = copy;
        return matches;
    }

    const std::vector<std::size_t>& m_originals;
    std::vector<Proposal> m_proposals;
    std::map<Match::Place, Match> m_chosen;
    /// For a tensor of the target, the baseline's that a template gives it to, and the one that it is paired with.
    std::map<Match::Place, Match::Place> m_claims;
    std::map<Match::Place, Match::Place> m_owners;
};

} // namespace

LeftoverMatches matchLeftovers(const Candidates& baseline, const Candidates& target, const Control& control) {
    if (std::ranges::none_of(baseline, &Candidate::isFree) || std::ranges::none_of(target, &Candidate::isFree))
        return {};
    const ValueMatches found = matchByValue(baseline, target, control);
    std::vector<bool> isSure(baseline.size());
    for (const Match& match : found.matches)
        isSure[match.baseline] = match.distance < sureDistance;
    std::vector<Proposal> proposals = learnTemplates(baseline, target, found.matches);
    control.check();
    std::ranges::move(proposeByNodeNames(baseline, target, isSure), std::back_inserter(proposals));
    LeftoverMatches result{Arbiter(found, std::move(proposals)).run()};
    matchRemainders(baseline, target, result.matches);
    result.firstLost = firstLostOf(baseline, target, result.matches);
    return result;
}

} // namespace ts
