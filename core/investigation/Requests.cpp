#include "core/investigation/Requests.h"

#include <set>

namespace ts {

Requests Requests::usual() {
    Requests requests;
    for (const Analysis& analysis : analysesOf(requests))
        applyDefaults(analysis.options);
    requests.compare.judgesByCause = true;
    return requests;
}

void Requests::check() const {
    compare.options();
    log.reading.options();
}

std::vector<Analysis> analysesOf(Requests& requests) {
    std::vector<Analysis> analyses;
    analyses.push_back({"compare", "compare", "Compare", optionsOf(requests.compare)});
    analyses.push_back({"rotate", "rotate", "Rotate", optionsOf(requests.rotate)});
    analyses.push_back({"accuracy", "accuracy", "Accuracy", optionsOf(requests.accuracy)});
    analyses.push_back({"log", "curves", "Curves", optionsOf(requests.log)});
    analyses.push_back({"trace", "trace", "Trace", optionsOf(requests.trace)});
    std::set<std::string> taken;
    for (Analysis& analysis : analyses)
        for (const Option& option : analysis.options)
            analysis.jointFlags.push_back(
                option.flag.empty() || taken.insert(option.flag).second ? option.flag : analysis.prefixed(option.flag));
    return analyses;
}

std::vector<ChangedOption> changedOptions(Requests now, Requests before) {
    const std::vector<Analysis> present = analysesOf(now);
    const std::vector<Analysis> earlier = analysesOf(before);
    std::vector<ChangedOption> changes;
    for (std::size_t analysis = 0; analysis < present.size(); ++analysis) {
        for (std::size_t at = 0; at < present[analysis].options.size(); ++at) {
            const Option& option = present[analysis].options[at];
            const std::string& flag = present[analysis].jointFlags[at];
            if (!option.title.empty() && option.field.get() != earlier[analysis].options[at].field.get())
                changes.push_back(
                    {present[analysis].command, option.title, option.field.text(), option.field.arguments(flag)});
        }
    }
    return changes;
}

} // namespace ts
