#include "app/gui/trace/TracePage.h"

namespace ts::gui {

QImage pictureOf(const traces::Breakdown& breakdown) {
    QWidget sheet;
    QVBoxLayout* layout = tightColumn(&sheet);
    std::vector<std::pair<QString, Pen>> sides;
    for (const traces::StudyPtr& study : breakdown.studies) {
        const traces::Profile& profile = *study->profile;
        sides.emplace_back(shown(profile.ranks[profile.chosen].file), sides.empty() ? &Ink::baseline : &Ink::target);
        if (!profile.trace)
            continue;
        const auto chart = std::make_shared<const Chart>(profile.trace, Control());
        auto* timeline = new Timeline;
        timeline->setFixedHeight(480);
        timeline->setTitle(sides.back().first, sides.back().second);
        timeline->setChart(chart);
        if (!study->scope.isWhole())
            timeline->frame({chart->timeOf(study->scope.from), chart->timeOf(study->scope.to)});
        layout->addWidget(timeline);
    }
    const traces::Study& first = *breakdown.studies.front();
    auto* bars = new TimeBars;
    bars->setFixedHeight(380);
    bars->setShares(Shares(breakdown.studies,
                           breakdown.only.value_or(first.phase ? traces::TableKind::Summary : traces::TableKind::Ops)),
                    sides);
    layout->addWidget(bars);
    sheet.resize(1400, sheet.sizeHint().height());
    return sheet.grab().toImage();
}

} // namespace ts::gui
