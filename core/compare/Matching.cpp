#include "core/compare/Matching.h"

#include "core/base/Text.h"
#include "core/diagnosis/RoundingLimit.h"
#include "core/pairing/Conventions.h"
#include "core/pairing/Leftovers.h"

#include <algorithm>
#include <unordered_map>

namespace ts {
namespace {

/// A line that a spreadsheet has quoted, or that has its sides swapped, is sound and matches nothing.
void warnOfIdleLines(const NameMap& map, Side side, const std::vector<TensorName>& all,
                     std::vector<Problem>& warnings) {
    std::vector<std::string_view> names;
    for (const TensorName& name : all)
        for (const std::string_view form : {name.name, name.withoutFile})
            if (!form.empty())
                names.push_back(form);
    if (const std::vector<int> idle = map.idleLines(names, side); !idle.empty())
        warnings.push_back(
            {.file = map.path(),
             .place = "line " + std::to_string(idle.front()),
             .cause = "it matches no name of the " + std::string(keyOf(side)) +
                      (idle.size() > 1 ? ", and nor do " + counted(std::ssize(idle) - 1, "later line") : "")});
}

/// The names of one dump, and which of them are spoken for.
struct MatchSide {
    Entries& entries;
    std::vector<bool> isTaken = std::vector<bool>(entries.names.size());
    /// The map keeps it from any partner.
    std::vector<bool> isBarred = isTaken;
    std::unordered_map<std::string_view, std::size_t> places;

    /// A map that was saved for a file also serves for its folder.
    std::optional<std::size_t> find(const std::string& name) {
        if (places.empty())
            for (const auto form : {&TensorName::name, &TensorName::withoutFile})
                for (std::size_t at = 0; at < entries.names.size(); ++at)
                    places.emplace(entries.names[at].*form, at);
        const auto found = places.find(name);
        return found == places.end() || name.empty() ? std::nullopt : std::optional(found->second);
    }

    std::vector<std::size_t> freeNames() const {
        std::vector<std::size_t> free;
        for (std::size_t at = 0; at < isTaken.size(); ++at)
            if (!isTaken[at])
                free.push_back(at);
        return free;
    }

    std::vector<TensorName> namesAt(const std::vector<std::size_t>& chosen) const {
        std::vector<TensorName> names(chosen.size());
        std::ranges::transform(chosen, names.begin(), [this](std::size_t at) { return entries.names[at]; });
        return names;
    }
};

class Matcher {
public:
    Matcher(Entries& baseline, Entries& target, const PairingOptions& options, std::vector<Problem>& warnings)
        : m_baseline{baseline}, m_target{target}, m_options(options), m_warnings(warnings) {}

    void matchByMapAndName() {
        takePairsOfMap();
        if (m_matches.empty() && m_baseline.entries.entries.size() == 1 && m_target.entries.entries.size() == 1)
            return takeLeads();
        const NameMap& map = m_options.map;
        std::vector<std::size_t> xs = m_baseline.freeNames();
        const std::vector<std::size_t> ys = m_target.freeNames();
        // llama.cpp's `norm` is the last norm before its weight, and so not the module of that name.
        if (m_options.goesBeyondNames && m_baseline.entries.hasLlamaCppNodes != m_target.entries.hasLlamaCppNodes)
            std::erase_if(xs, [this](std::size_t at) { return m_baseline.entries.names[at].name == "norm"; });
        const auto partners = pairNames(m_baseline.namesAt(xs), m_target.namesAt(ys), map, m_warnings);
        for (std::size_t at = 0; at < partners.size(); ++at)
            if (const std::optional<std::size_t> y = partners[at])
                take({xs[at], ys[*y],
                      isRenamed(Side::Baseline, xs[at]) || isRenamed(Side::Target, ys[*y]) ? PairedBy::Map
                                                                                           : PairedBy::Names});
        if (!map.path().empty() && std::ranges::count(partners, std::optional<std::size_t>()) > 0) {
            warnOfIdleLines(map, Side::Baseline, m_baseline.entries.names, m_warnings);
            warnOfIdleLines(map, Side::Target, m_target.entries.names, m_warnings);
        }
        takeLeads();
    }

    void matchTheRest(const GgufConvention& gguf, const Aligner& aligner, PairingFindings& findings,
                      const Control& control) {
        if (!gguf.applies() && (m_baseline.freeNames().empty() || m_target.freeNames().empty()))
            return;
        Candidates xs = candidatesOf(Side::Baseline, aligner);
        Candidates ys = candidatesOf(Side::Target, aligner);
        for (Match& match : m_matches)
            if (match.view.isEmpty())
                match.view = gguf.viewOf(xs[match.baseline], ys[match.target]);
        const auto takeAll = [&](const std::vector<Match>& matches) {
            for (const Match& match : matches) {
                take(match);
                xs[match.baseline].isFree = ys[match.target].isFree = false;
            }
        };
        takeAll(gguf.matches(xs, ys));
        takeAll(matchFusedParts(xs, ys));
        const LeftoverMatches leftovers = matchLeftovers(xs, ys, control);
        takeAll(leftovers.matches);
        if (leftovers.firstLost)
            if (std::string name(m_baseline.entries.names[*leftovers.firstLost].name); m_options.keeps(name))
                findings.firstLost = std::move(name);
    }

    /// Two names that pair do so at every step that both have.
    void linkEntries() {
        std::ranges::stable_sort(m_matches, {}, &Match::place);
        for (const Match& match : m_matches) {
            const auto& xs = m_baseline.entries.steps[match.baseline];
            const auto& ys = m_target.entries.steps[match.target];
            if (!xs.begin()->first || !ys.begin()->first || (m_areLeadsPaired && match.baseline == 0)) {
                link(xs.begin()->second, ys.begin()->second, match);
                continue;
            }
            for (const auto& [step, entry] : ys)
                if (const auto found = xs.find(step.value_or(0) + m_options.stepDistance()); found != xs.end())
                    link(found->second, entry, match);
        }
    }

private:
    MatchSide& sideOf(Side side) { return side == Side::Baseline ? m_baseline : m_target; }

    void take(const Match& match) {
        m_matches.push_back(match);
        m_baseline.isTaken[match.baseline] = m_target.isTaken[match.target] = true;
    }

    void link(std::size_t baseline, std::size_t target, const Match& match) {
        Entry& x = m_baseline.entries.entries[baseline];
        Entry& y = m_target.entries.entries[target];
        const Partnership partnership{&x, &y, match.by, match.view, !x.partners.empty()};
        x.partners.push_back(partnership);
        y.partners.push_back(partnership);
    }

    bool isRenamed(Side side, std::size_t at) {
        const TensorName& name = sideOf(side).entries.names[at];
        return !m_options.map.path().empty() &&
               std::ranges::any_of(std::array{name.name, name.withoutFile}, [&](std::string_view form) {
                   return !form.empty() && m_options.map.rename(std::string(form), side) != form;
               });
    }

    void takePairsOfMap() {
        std::vector<int> idle;
        for (const NameMap::Pair& pair : m_options.map.pairs()) {
            const std::optional<std::size_t> x = m_baseline.find(pair.baseline);
            const std::optional<std::size_t> y = pair.target ? m_target.find(*pair.target) : std::nullopt;
            if (x && y)
                take({*x, *y, PairedBy::Map, pair.view});
            else if (x && !pair.target)
                m_baseline.isBarred[*x] = m_baseline.isTaken[*x] = true;
            else
                idle.push_back(pair.line);
        }
        if (!idle.empty())
            m_warnings.push_back(
                {.file = m_options.map.path(),
                 .place = "line " + std::to_string(idle.front()),
                 .cause = "it names a tensor that is not in its dump" +
                          (idle.size() > 1 ? ", as do " + counted(std::ssize(idle) - 1, "later line") : "")});
    }

    /// The first of the items that were appended to a file is named after it, and two files seldom have one name.
    void takeLeads() {
        const auto isFreeLead = [](const MatchSide& side) {
            const std::vector<Entry>& entries = side.entries.entries;
            return !entries.empty() && !side.isTaken.front() &&
                   (entries.size() == 1 || entries.front().first().isNameless);
        };
        m_areLeadsPaired = isFreeLead(m_baseline) && isFreeLead(m_target);
        if (m_areLeadsPaired)
            take({0, 0, PairedBy::Names});
    }

    /// Each name stands for itself at the first step that the other dump has too.
    Candidates candidatesOf(Side side, const Aligner& aligner) {
        constexpr double mostNoise = 0.45; // a third of the distance of unrelated values
        const MatchSide& own = sideOf(side);
        const std::vector<Entry>& others =
            sideOf(side == Side::Baseline ? Side::Target : Side::Baseline).entries.entries;
        std::optional<Index> firstStep = others.empty() ? std::nullopt : others.front().step;
        if (firstStep)
            *firstStep += side == Side::Baseline ? m_options.stepDistance() : -m_options.stepDistance();
        Candidates candidates;
        for (std::size_t at = 0; at < own.isTaken.size(); ++at) {
            const auto& steps = own.entries.steps[at];
            const auto step = steps.lower_bound(firstStep);
            const Entry& entry = own.entries.entries[(step == steps.end() ? steps.begin() : step)->second];
            const TensorPtr tensor = own.isBarred[at]  ? nullptr
                                     : own.isTaken[at] ? entry.first().tensor
                                                       : aligner.assembledAlone(entry, side);
            candidates.push_back({plainNameOf(own.entries.names[at]), tensor, !own.isTaken[at],
                                  tensor ? std::min(roundingLimitOf(*tensor), mostNoise) : 0,
                                  m_options.isLogits(entry.first().name)});
        }
        return candidates;
    }

    MatchSide m_baseline;
    MatchSide m_target;
    const PairingOptions& m_options;
    std::vector<Problem>& m_warnings;
    std::vector<Match> m_matches;
    bool m_areLeadsPaired = false;
};

} // namespace

void matchEntries(const std::array<const Dump*, 2>& dumps, Entries& baseline, Entries& target, const Aligner& aligner,
                  const PairingOptions& options, PairingFindings& findings, std::vector<Problem>& warnings,
                  const Control& control) {
    Matcher matcher(baseline, target, options, warnings);
    matcher.matchByMapAndName();
    if (options.goesBeyondNames)
        matcher.matchTheRest(GgufConvention(*dumps[0], *dumps[1]), aligner, findings, control);
    matcher.linkEntries();
}

} // namespace ts
