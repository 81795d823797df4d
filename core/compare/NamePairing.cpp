#include "core/compare/NamePairing.h"

#include "core/base/Text.h"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace ts {
namespace {

std::string withoutWrappers(std::string name) {
    constexpr std::array<std::string_view, 4> wrappers{"module", "_orig_mod", "_fsdp_wrapped_module",
                                                       "_checkpoint_wrapped_module"};
    std::ranges::replace(name, '/', '.');
    const std::vector<std::string_view> parts = split(name, ".");
    std::string result;
    for (std::size_t i = 0; i + 1 < parts.size(); ++i)
        if (std::ranges::find(wrappers, parts[i]) == wrappers.end())
            result.append(parts[i]).push_back('.');
    return result.append(parts.back());
}

struct SideNames {
    const std::vector<TensorName>& names;
    /// What each name is matched by in the present round.
    std::vector<std::string> keys;
    std::vector<bool> settled = std::vector<bool>(names.size());
};

/// Each name less its file's stem, where that leaves it unique.
std::vector<std::string> shortNames(const std::vector<TensorName>& names) {
    std::unordered_map<std::string_view, int> uses;
    for (const TensorName& name : names)
        ++uses[name.shortest()];
    std::vector<std::string> result;
    result.reserve(names.size());
    for (const TensorName& name : names)
        result.emplace_back(uses[name.shortest()] == 1 ? name.shortest() : name.name);
    return result;
}

class Rounds {
public:
    Rounds(const std::vector<TensorName>& baseline, const std::vector<TensorName>& target,
           std::vector<Problem>& warnings)
        : m_sides{{{baseline}, {target}}}, m_partners(baseline.size()), m_warnings(warnings) {}

    std::vector<std::optional<std::size_t>> run(const NameMap& map) {
        for (SideNames& side : m_sides)
            for (const TensorName& name : side.names)
                side.keys.emplace_back(name.name);
        rename(map);
        for (const SideNames& side : m_sides)
            refuseCollisions(side, map);
        matchExactlyThenLoosely();
        if (std::ranges::count(m_sides[0].settled, false) > 0 && std::ranges::count(m_sides[1].settled, false) > 0) {
            for (SideNames& side : m_sides)
                side.keys = shortNames(side.names);
            rename(map);
            matchExactlyThenLoosely();
        }
        return std::move(m_partners);
    }

private:
    void rename(const NameMap& map) {
        for (const Side side : {Side::Baseline, Side::Target})
            for (std::string& key : m_sides[static_cast<std::size_t>(side)].keys)
                key = map.rename(std::move(key), side);
    }

    static void refuseCollisions(const SideNames& side, const NameMap& map) {
        std::unordered_map<std::string_view, std::string_view> owners;
        for (std::size_t i = 0; !map.path().empty() && i < side.keys.size(); ++i)
            if (const auto [owner, isNew] = owners.emplace(side.keys[i], side.names[i].name); !isNew)
                throw Error({.file = map.path(),
                             .cause = "it renames both '" + std::string(owner->second) + "' and '" +
                                      std::string(side.names[i].name) + "' to '" + side.keys[i] + "'"});
    }

    void matchExactlyThenLoosely() {
        match();
        for (SideNames& side : m_sides)
            for (std::size_t i = 0; i < side.keys.size(); ++i)
                if (!side.settled[i])
                    side.keys[i] = withoutWrappers(std::move(side.keys[i]));
        match();
    }

    void match() {
        std::unordered_map<std::string_view, std::array<std::vector<std::size_t>, 2>> groups;
        for (std::size_t side = 0; side < 2; ++side)
            for (std::size_t i = 0; i < m_sides[side].keys.size(); ++i)
                if (!m_sides[side].settled[i])
                    groups[m_sides[side].keys[i]][side].push_back(i);
        for (std::size_t i = 0; i < m_partners.size(); ++i) {
            if (m_sides[0].settled[i])
                continue;
            const auto& group = groups[m_sides[0].keys[i]];
            if (group[1].empty())
                continue;
            if (group[0].size() == 1 && group[1].size() == 1)
                m_partners[i] = group[1].front();
            else
                m_warnings.push_back({.cause = "left unmatched, as they could pair in several ways: the baseline's " +
                                               listed(0, group[0]) + " and the target's " + listed(1, group[1]),
                                      .remedy = "pair them with --map"});
            for (std::size_t side = 0; side < 2; ++side)
                for (const std::size_t member : group[side])
                    m_sides[side].settled[member] = true;
        }
    }

    std::string listed(std::size_t side, const std::vector<std::size_t>& members) const {
        std::vector<std::string> names(members.size());
        std::ranges::transform(members, names.begin(), [&](std::size_t i) { return m_sides[side].names[i].name; });
        return "'" + join(names, "', '") + "'";
    }

    std::array<SideNames, 2> m_sides;
    std::vector<std::optional<std::size_t>> m_partners;
    std::vector<Problem>& m_warnings;
};

} // namespace

std::string plainNameOf(const TensorName& name) {
    return withoutWrappers(std::string(name.shortest()));
}

std::vector<std::optional<std::size_t>> pairNames(const std::vector<TensorName>& baseline,
                                                  const std::vector<TensorName>& target, const NameMap& map,
                                                  std::vector<Problem>& warnings) {
    return Rounds(baseline, target, warnings).run(map);
}

} // namespace ts
