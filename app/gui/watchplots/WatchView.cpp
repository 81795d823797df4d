#include "app/gui/watchplots/WatchView.h"

#include "app/gui/plots/Axis.h"
#include "app/gui/plots/NameFilter.h"
#include "core/investigation/ViewJson.h"
#include "core/text/Unicode.h"
#include "core/watch/WatchOutput.h"

#include <map>

namespace ts::gui {

std::string_view keyOf(WatchedGroup group) {
    constexpr std::array keys{"outputs", "gradients", "parameter_gradients"};
    return keys[static_cast<std::size_t>(group)];
}

WatchedGroup groupOf(const watch::Watched& tensor) {
    return tensor.kind == watch::Kind::ParameterGradient ? WatchedGroup::ParameterGradients
           : tensor.kind == watch::Kind::Gradient        ? WatchedGroup::Gradients
                                                         : WatchedGroup::Outputs;
}

WatchView WatchView::in(const Json& state, const watch::Record& record) {
    WatchView view{.showsChange = state["change"].isTrue(), .filter = state["filter"].spelling()};
    if (const std::optional<Interval> steps = timesIn(state["steps"]))
        view.steps = steps;
    const std::vector<std::size_t> gravest = watch::gravestFirst(record);
    if (gravest.empty())
        return view;
    const auto named = std::ranges::find_if(gravest, [&](std::size_t at) {
        const watch::Watched& each = record.tensors[at];
        return printable(each.name) == state["tensor"].spelling() &&
               (!state.has("dtype") || printable(each.dtype) == state["dtype"].spelling());
    });
    view.tensor = named == gravest.end() ? gravest.front() : *named;
    view.group =
        state["group"].asChoice(WatchedGroup::ParameterGradients).value_or(groupOf(record.tensors[*view.tensor]));
    return view;
}

Json WatchView::json(const watch::Record& record) const {
    Json state =
        Json::object({{"group", keyOf(group)}, {"change", showsChange}, {"filter", filter}, {"steps", toJson(steps)}});
    if (tensor) {
        state.set("tensor", printable(record.tensors[*tensor].name));
        state.set("dtype", printable(record.tensors[*tensor].dtype));
    }
    return state;
}

std::vector<std::size_t> WatchView::rowsIn(const watch::Record& record) const {
    const NameFilter matches(QString::fromStdString(filter));
    std::map<std::string_view, std::size_t> placeOfModule;
    std::vector<std::size_t> rows;
    for (std::size_t at = 0; at < record.tensors.size(); ++at) {
        const watch::Watched& each = record.tensors[at];
        if (each.kind == watch::Kind::Output)
            placeOfModule.try_emplace(each.module, at);
        if (groupOf(each) == group && matches(each.name))
            rows.push_back(at);
    }
    if (group != WatchedGroup::Outputs)
        std::ranges::stable_sort(rows, {}, [&](std::size_t at) {
            const auto found = placeOfModule.find(record.tensors[at].module);
            return found == placeOfModule.end() ? record.tensors.size() : found->second;
        });
    return rows;
}

Interval leadUpOf(const watch::Record& record) {
    const auto step = static_cast<double>(record.finding->step);
    const auto every = static_cast<double>(record.every);
    return keptInside({step - 90 * every, step + 10 * every}, {0, std::max(static_cast<double>(record.end), 1.0)});
}

} // namespace ts::gui
