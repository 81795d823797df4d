#include "app/cli/Commands.h"

#include "app/cli/Terminal.h"
#include "core/accuracy/AccuracyOutput.h"
#include "core/investigation/TensorWork.h"

namespace ts::cli {

int runAccuracy(const Invocation& invocation) {
    const CommonArguments& common = invocation.common;
    const std::vector<Source>& sources = invocation.investigation.sources;
    const AccuracyRequest& request = invocation.investigation.requests.accuracy;
    const BackendPtr backend = chooseBackend(common);
    OutputGuard guard = invocation.outputGuard();
    const Exports exports(common, guard);
    const std::optional<Destination> picture = guard.claimIfGiven(common.png);
    std::vector<OpenSource> runs;
    for (const Source& source : sources)
        guard.addInputs(runs.emplace_back(openRecords(source, ProgressLine("Reading").control())).files());
    invocation.chooseStep(runs);
    const LineupPtr lineup = lineUp(runs.front(), runs.size() > 1 ? &runs.back() : nullptr,
                                    invocation.dequantisingFor(runs), *backend, ProgressLine("Reading").control());
    const auto accuracy = std::make_shared<Accuracy>(lineup, request.settingsFor(*lineup));
    accuracy->addForecasts(*backend, ProgressLine("Forecasting").control());
    const std::vector<Problem> warnings = joined(lineup->warnings, backend->warnings());
    printWarnings(warnings);

    if (exports.wanted()) {
        Table table = accuracyTable(accuracy);
        table.rows = accuracy->listedRows(request.abnormalOnly);
        exports.write(table, [&](OutputFile& file, const Control& control) {
            writeAccuracyWorkbook(file, accuracy, table.rows, control);
        });
    }
    if (picture)
        invocation.graphics->drawMagnitudes(accuracy, *picture);
    if (common.json)
        writeAccuracyJson(*accuracy, request.abnormalOnly, warnings, print);
    else
        print(accuracyText(accuracy, request.abnormalOnly, wantsColour()));
    return 0;
}

} // namespace ts::cli
