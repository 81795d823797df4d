#include "app/gui/report/TracePictures.h"

#include "app/gui/report/Paper.h"
#include "app/gui/traceplots/FlameGraph.h"
#include "app/gui/traceplots/TimeBars.h"
#include "app/gui/traceplots/Timeline.h"
#include "core/investigation/ViewJson.h"

namespace ts::gui {
namespace {

using SideNames = std::vector<std::pair<QString, Pen>>;

void drawTimeBars(Sheet& sheet, const Shares& shares, const SideNames& sides, const QRect& place) {
    TimeBars bars;
    fitToPaper(bars, place.size());
    bars.setShares(shares, sides);
    sheet.draw(bars, place);
}

} // namespace

Picture timelinePicture(const traces::Breakdown& breakdown) {
    static constexpr QSize timelineSize(1400, 480);
    static constexpr int barsHeight = 380;
    SideNames sides;
    std::vector<std::pair<std::size_t, ChartPtr>> charts;
    for (const traces::StudyPtr& study : breakdown.studies) {
        const traces::Profile& profile = *study->profile;
        if (profile.trace)
            charts.emplace_back(sides.size(), std::make_shared<const Chart>(profile.trace, Control()));
        sides.emplace_back(shown(profile.ranks[profile.chosen].file), sides.empty() ? &Ink::baseline : &Ink::target);
    }
    const Shares shares(breakdown.studies,
                        breakdown.only.value_or(breakdown.studies.front()->phase ? traces::TableKind::Summary
                                                                                 : traces::TableKind::Ops));
    const auto layOut = [=, studies = breakdown.studies](Sheet& sheet) {
        QRect place({}, timelineSize);
        for (const auto& [side, chart] : charts) {
            Timeline timeline;
            timeline.resize(timelineSize);
            timeline.setTitle(sides[side].first, sides[side].second);
            timeline.setChart(chart);
            if (const traces::Scope& scope = studies[side]->scope; !scope.isWhole())
                timeline.frame({chart->timeOf(scope.from), chart->timeOf(scope.to)});
            sheet.draw(timeline, place);
            place.translate(0, timelineSize.height());
        }
        place.setHeight(barsHeight);
        drawTimeBars(sheet, shares, sides, place);
    };
    return {{timelineSize.width(), static_cast<int>(charts.size()) * timelineSize.height() + barsHeight}, layOut};
}

Picture timelinePicture(const TraceSide& side, const Json& view, const Control& control) {
    static constexpr QRect place(0, 0, columnWidth, 400);
    return {place.size(),
            [side, view, chart = std::make_shared<const Chart>(side.profile->trace, control)](Sheet& sheet) {
                const auto inside = [&](const char* key) {
                    const std::optional<Interval> times = timesIn(view[key]);
                    return times ? std::optional(keptInside(*times, chart->bounds)) : std::nullopt;
                };
                Timeline timeline;
                fitToPaper(timeline, place.size());
                timeline.setTitle(shown(side.name), rolePen(side.role));
                timeline.setChart(chart);
                if (const std::optional<Index> event = view["event"].asInteger();
                    event >= 0 && event < std::ssize(chart->trace->slices))
                    timeline.reveal(static_cast<traces::SliceId>(*event));
                timeline.setRange(inside("range"));
                timeline.setView(inside("view").value_or(timeline.view()));
                sheet.draw(timeline, place);
            }};
}

Picture flamePicture(const traces::Breakdown& breakdown, const std::vector<TraceSide>& sides, const Json& view,
                     const Control& control) {
    static constexpr QRect place(0, 0, columnWidth, 360);
    const bool isOnGpu = !view["clock"].spelling().starts_with("CPU") && haveGpuTime(breakdown.studies);
    const auto stacks = std::make_shared<const traces::Stacks>(
        stacksOf(breakdown.studies, isOnGpu ? traces::Clock::Gpu : traces::Clock::Cpu, control));
    const QString whose = sides.size() > 1 ? QObject::tr("target against baseline") : shown(sides.front().name);
    return {place.size(), [stacks, whose, view](Sheet& sheet) {
                FlameGraph flame;
                fitToPaper(flame, place.size());
                flame.setStacks(stacks, whose);
                if (Words path(view["stack"].items().size()); !path.empty()) {
                    std::ranges::transform(view["stack"].items(), path.begin(), &Json::spelling);
                    flame.select(stacks->frameAt(path));
                }
                if (const std::optional<Interval> times = timesIn(view["flameView"]))
                    flame.setView(*times);
                sheet.draw(flame, place);
            }};
}

Picture timeBarsPicture(const traces::Breakdown& breakdown, traces::TableKind table,
                        const std::vector<TraceSide>& sides) {
    static constexpr QRect place(0, 0, columnWidth, 320);
    SideNames names;
    for (const TraceSide& side : sides)
        names.emplace_back(shown(side.name), rolePen(side.role));
    return {place.size(), [names, shares = Shares(breakdown.studies, table)](Sheet& sheet) {
                drawTimeBars(sheet, shares, names, place);
            }};
}

} // namespace ts::gui
