#include "core/investigation/WatchReport.h"

#include "core/investigation/ReportParts.h"
#include "core/watch/WatchOutput.h"

#include <algorithm>

namespace ts {

void reportWatch(Report& report, const std::vector<Note>& notes, const Results::WatchedRun& run, bool hasOthers) {
    const watch::Record& record = *run.record;
    const std::string suffix = hasOthers ? " of " + run.name : "";
    const auto add = [&](Table table, const std::string& name) {
        table.name = name + suffix;
        addTable(report, std::move(table));
    };
    addFinding(report, "Watch" + suffix, watch::verdictOf(record));
    if (record.finding)
        addFinding(report, "First NaN or Inf" + suffix, record.finding->place());
    if (record.finding && record.finding->dump)
        addFinding(report, "Kept tensors" + suffix, *record.finding->dump);
    if (record.finding && !record.growing.empty())
        addFinding(report, "Growing" + suffix, watch::growthText(record, record.growing.front()) + ".");
    addFinding(report, "Steps" + suffix, watch::extentOf(record));
    if (run.kept)
        add(run.kept->roster.table(), "Kept tensors");
    if (!record.growing.empty())
        add(watch::growingTable(run.record), "Growing tensors");
    // A page lists those that matter most, and a workbook all.
    add(annotated(watch::watchedTable(run.record), notes, "watch",
                  [&](std::size_t row) { return record.tensors[row].name; }),
        "Watched tensors");
    if (constexpr std::size_t most = 20; record.tensors.size() > most) {
        Report::Section& section = report.sections.back();
        section.table->rows.resize(most);
        section.title += ": the " + std::to_string(most) + " that matter most";
        std::ranges::copy_n(watch::gravestFirst(record).begin(), most, section.table->rows.begin());
    }
}

} // namespace ts
