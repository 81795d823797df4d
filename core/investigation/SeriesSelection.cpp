#include "core/investigation/SeriesSelection.h"

#include "core/base/Text.h"
#include "core/logs/Labels.h"
#include "core/logs/Names.h"
#include "core/text/Unicode.h"

#include <algorithm>
#include <map>

namespace ts {
namespace {

/// How well a series serves as the training loss.
std::pair<int, std::size_t> lossLikeness(const logs::SeriesPtr& series) {
    const std::string name = lowerCase(series->name);
    const bool isLoss = logs::isLossName(name);
    return {name == "loss" || name == "train/loss" || name == "total_loss" ? 2 : isLoss ? 1 : 0, series->size()};
}

bool isPositiveLoss(const logs::Curve& curve) {
    const logs::Series& series = *curve.series;
    return logs::isLossName(series.name) && series.least && series.values[*series.least] > 0;
}

} // namespace

std::vector<SeriesSelection::Names>::iterator SeriesSelection::plotOf(const std::string& name) {
    return std::ranges::find_if(m_plots, [&name](const Names& names) { return std::ranges::count(names, name) > 0; });
}

void SeriesSelection::remove(const std::string& name) {
    for (Names& names : m_plots)
        std::erase(names, name);
    std::erase(m_plots, Names());
}

void SeriesSelection::meet(const std::vector<logs::Run>& runs, const std::vector<std::string>& keys) {
    m_isChosen = m_isChosen && !runs.empty();
    const bool picksGrid = !m_isChosen && runs.size() >= logs::fewestRunsOfASweep;
    if (picksGrid) // afresh, so that the order in which the logs were read does not matter
        *this = {};
    const auto isClosed = [&keys](const std::string& key) { return std::ranges::count(keys, key) == 0; };
    std::erase_if(m_met, isClosed);
    for (const auto& [key, name] : std::set(m_ticked))
        if (isClosed(key))
            untick(key, name);
    for (std::size_t run = 0; run < runs.size(); ++run) {
        if (!m_met.insert(keys[run]).second)
            continue;
        const std::size_t before = m_ticked.size();
        for (const logs::SeriesPtr& series : runs[run].series)
            if (plotOf(series->name) != m_plots.end())
                m_ticked.emplace(keys[run], series->name);
        if (const logs::SeriesPtr loss = std::ranges::max(runs[run].series, {}, lossLikeness);
            m_ticked.size() == before)
            put(keys[run], loss->name,
                m_plots.empty() || lossLikeness(loss).first == 0 ? std::nullopt
                                                                 : std::optional(m_plots.front().front()));
    }
    if (picksGrid)
        addSharedNames(runs, keys);
}

void SeriesSelection::addSharedNames(const std::vector<logs::Run>& runs, const std::vector<std::string>& keys) {
    constexpr std::size_t mostPlots = 12;
    std::map<std::string_view, int> holders;
    for (const logs::Run& run : runs)
        for (const logs::SeriesPtr& series : run.series)
            ++holders[series->name];
    for (std::size_t run = 0; run < runs.size(); ++run)
        for (const logs::SeriesPtr& series : runs[run].series)
            if (holders[series->name] > 1 && series->size() > 1 &&
                (m_plots.size() < mostPlots || plotOf(series->name) != m_plots.end()))
                put(keys[run], series->name, series->name);
}

void SeriesSelection::setTicked(const std::string& run, const std::string& name, bool ticked) {
    m_isChosen = true;
    ticked ? put(run, name, name) : untick(run, name);
}

void SeriesSelection::untick(const std::string& run, const std::string& name) {
    m_ticked.erase({run, name});
    if (std::ranges::none_of(m_ticked, [&name](const auto& other) { return other.second == name; }))
        remove(name);
}

void SeriesSelection::place(const std::string& run, const std::string& name,
                            const std::optional<std::string>& companion) {
    m_isChosen = true;
    put(run, name, companion);
}

void SeriesSelection::put(const std::string& run, const std::string& name,
                          const std::optional<std::string>& companion) {
    m_ticked.emplace(run, name);
    if (companion == name && plotOf(name) != m_plots.end())
        return;
    remove(name);
    const auto plot = companion ? plotOf(*companion) : m_plots.end();
    (plot == m_plots.end() ? m_plots.emplace_back() : *plot).push_back(name);
}

void SeriesSelection::saveTo(Json& view, const std::vector<logs::Run>& runs,
                             const std::vector<std::string>& keys) const {
    Json ticked = Json::list();
    for (std::size_t run = 0; run < runs.size(); ++run)
        for (const logs::SeriesPtr& series : runs[run].series)
            if (isTicked(keys[run], series->name))
                ticked.append(Json::list({run, printable(series->name)}));
    view.set("ticked", std::move(ticked));
    Json plots = Json::list();
    for (const Names& names : m_plots)
        plots.append(Json::list({names.begin(), names.end()}));
    view.set("plots", std::move(plots));
}

void SeriesSelection::restore(const Json& view, const std::vector<logs::Run>& runs,
                              const std::vector<std::string>& keys) {
    const std::vector<Json>& ticked = view["ticked"].items();
    for (std::size_t run = 0; run < runs.size() && !ticked.empty(); ++run)
        for (const logs::SeriesPtr& series : runs[run].series)
            setTicked(keys[run], series->name,
                      std::ranges::count(ticked, Json::list({run, printable(series->name)})) > 0);
    for (const Json& plot : view["plots"].items()) {
        Names names;
        for (const Json& name : plot.items()) {
            if (plotOf(name.spelling()) != m_plots.end())
                remove(names.emplace_back(name.spelling()));
        }
        if (!names.empty())
            m_plots.push_back(std::move(names));
    }
}

logs::Figure SeriesSelection::figure(const std::vector<logs::Run>& runs, const std::vector<std::string>& keys) const {
    const std::size_t columns = runs.size() < logs::fewestRunsOfASweep || m_plots.size() <= 2 ? 1
                                : m_plots.size() <= 6                                         ? 2
                                                                                              : 3;
    logs::Figure figure;
    for (const Names& names : m_plots) {
        logs::Panel panel = logs::overlayOf(runs, names, [&](const logs::Run& run, const std::string& name) {
            return isTicked(keys[&run - runs.data()], name);
        });
        panel.row = static_cast<int>(figure.panels.size() / columns);
        // The ends of a sweep's losses lie close together, and far below their start.
        panel.logY = runs.size() >= logs::fewestRunsOfASweep && std::ranges::all_of(panel.curves, isPositiveLoss);
        std::map<std::size_t, std::size_t> seen; // a run's first series in a plot has the run's own colour
        for (logs::Curve& curve : panel.curves)
            curve.variant = seen[curve.run]++;
        figure.panels.push_back(std::move(panel));
    }
    return figure;
}

} // namespace ts
