#pragma once

#include "core/json/Json.h"
#include "core/logs/Figures.h"

#include <set>

namespace ts {

/// Which series of which runs are ticked, and which names share a plot. Runs are known by their keys.
class SeriesSelection {
public:
    /// A run that is new gets the names that are plotted already; or, having none of them, its loss. Until the user
    /// chooses, a sweep also gets a plot for each name that its runs share.
    void meet(const std::vector<logs::Run>& runs, const std::vector<std::string>& keys);
    bool isTicked(const std::string& run, const std::string& name) const { return m_ticked.contains({run, name}); }
    void setTicked(const std::string& run, const std::string& name, bool ticked);
    /// Ticks it, and moves its name to the plot that has `companion`, or else to a new one.
    void place(const std::string& run, const std::string& name, const std::optional<std::string>& companion);

    /// Adds the ticks and the plots to a page's view, or takes them from one that has any.
    void saveTo(Json& view, const std::vector<logs::Run>& runs, const std::vector<std::string>& keys) const;
    void restore(const Json& view, const std::vector<logs::Run>& runs, const std::vector<std::string>& keys);

    /// A row for each plot, or for a sweep a grid.
    logs::Figure figure(const std::vector<logs::Run>& runs, const std::vector<std::string>& keys) const;

private:
    using Names = std::vector<std::string>;
    std::vector<Names>::iterator plotOf(const std::string& name);
    void remove(const std::string& name);
    void untick(const std::string& run, const std::string& name);
    void put(const std::string& run, const std::string& name, const std::optional<std::string>& companion);
    void addSharedNames(const std::vector<logs::Run>& runs, const std::vector<std::string>& keys);

    std::set<std::string> m_met;
    std::set<std::pair<std::string, std::string>> m_ticked;
    std::vector<Names> m_plots;
    bool m_isChosen = false;
};

} // namespace ts
