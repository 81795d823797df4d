#include "app/gui/shell/ProblemLog.h"

#include <algorithm>
#include <unordered_set>

namespace ts::gui {

void ProblemLog::set(const void* owner, std::vector<Problem> problems) {
    const auto isOwn = [owner](const auto& entry) { return entry.first == owner; };
    const auto own = std::ranges::find_if(m_owners, isOwn);
    if (own == m_owners.end() ? problems.empty() : own->second == problems)
        return;
    std::unordered_set<std::string> known;
    for (const Problem& problem : all())
        known.insert(problem.text());
    std::vector<Problem> fresh = problems;
    std::erase_if(fresh, [&](const Problem& problem) { return !known.insert(problem.text()).second; });

    std::erase_if(m_owners, isOwn);
    if (!problems.empty())
        m_owners.emplace_back(owner, std::move(problems));
    emit changed();
    if (!fresh.empty())
        emit raised(fresh);
}

void ProblemLog::add(const void* owner, const Problem& problem) {
    std::vector<Problem> problems;
    for (const auto& [other, theirs] : m_owners)
        if (other == owner)
            problems = theirs;
    if (std::ranges::find(problems, problem) == problems.end())
        problems.push_back(problem);
    set(owner, std::move(problems));
}

std::vector<Problem> ProblemLog::all() const {
    std::vector<Problem> problems;
    std::unordered_set<std::string> seen;
    for (const auto& entry : m_owners)
        for (const Problem& problem : entry.second)
            if (seen.insert(problem.text()).second)
                problems.push_back(problem);
    return problems;
}

} // namespace ts::gui
