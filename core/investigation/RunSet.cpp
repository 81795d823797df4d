#include "core/investigation/RunSet.h"

#include <algorithm>

namespace ts {

RunSet::RunSet(const SourceList& sources, const logs::LogRequest& request) {
    const std::vector<const OpenSource*> given = sources.withRuns();
    if (given.empty())
        return;
    logs::Runs all;
    for (const OpenSource* source : sources.byRole()) {
        const std::size_t place = std::ranges::find(given, source) - given.begin();
        if (place == given.size())
            continue;
        const std::string name =
            request.labels.size() == given.size() ? request.labels[place] : sources.shortName(*source);
        for (const logs::Run& run : source->runs->runs) {
            keys.push_back(run.label); // the source's path, then the run's place inside it
            roles.push_back(&run == source->runs->runs.data() ? source->role : std::nullopt);
            all.runs.emplace_back(run).label = name + run.label.substr(source->path.size());
        }
    }
    runs = all.runs;
    try {
        if (!request.series.empty())
            runs = logs::selectSeries(std::move(all), request.series, true).runs;
        request.requireLabelsFor(given.size());
    } catch (const Error& error) {
        unmet.push_back(error.problem());
    }
    for (Index run = std::ssize(runs); run-- > 0;) {
        if (runs[run].series.empty()) {
            runs.erase(runs.begin() + run);
            keys.erase(keys.begin() + run);
            roles.erase(roles.begin() + run);
        }
    }
}

std::vector<std::size_t> RunSet::colours(std::map<std::string, std::size_t>& given) const {
    std::vector<std::size_t> places(runs.size());
    for (std::size_t run = 0; run < runs.size(); ++run)
        places[run] = roles[run] ? static_cast<std::size_t>(*roles[run])
                                 : given.try_emplace(keys[run], given.size() + 2).first->second;
    return places;
}

} // namespace ts
