#include "app/gui/report/TracePictures.h"

#include "app/gui/traceplots/TimeBars.h"
#include "app/gui/traceplots/Timeline.h"

namespace ts::gui {
namespace {

using SideNames = std::vector<std::pair<QString, Pen>>;

void drawTimeBars(Sheet& sheet, const Shares& shares, const SideNames& sides, const QRect& place) {
    TimeBars bars;
    bars.resize(place.size());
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

Picture timeBarsPicture(const traces::Breakdown& breakdown, traces::TableKind table,
                        const std::vector<TraceSide>& sides) {
    static constexpr QRect place(0, 0, 1100, 300);
    SideNames names;
    for (const TraceSide& side : sides)
        names.emplace_back(shown(side.name), rolePen(side.role));
    return {place.size(), [names, shares = Shares(breakdown.studies, table)](Sheet& sheet) {
                drawTimeBars(sheet, shares, names, place);
            }};
}

} // namespace ts::gui
