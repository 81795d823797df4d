#include "app/cli/Commands.h"

#include "app/cli/Terminal.h"
#include "core/accuracy/AccuracyOutput.h"
#include "core/accuracy/DumpRecords.h"
#include "core/accuracy/PrecisionLogs.h"
#include "core/base/InputFile.h"

namespace ts::cli {
namespace {

/// A run whose kind is known, and whose index has been read if it is a dump.
struct Input {
    Input(std::string given, const CommonArguments& common)
        : path(std::move(given)), logs(precisionLogsAt(path, parseRawOptions(common.dtype, common.shape))),
          dump(logs.empty() ? openInput(path, common) : nullptr) {
        for (const std::string& log : logs)
            openInputFile(log); // so that a missing file is not called a log
    }

    const std::vector<std::string>& files() const { return dump ? dump->files : logs; }

    RunRecordsPtr read(const Backend& backend) const {
        const ProgressLine progress("Reading");
        return dump ? recordsOfDump(dump, {}, backend, progress.control())
                    : readPrecisionLogs(path, logs, progress.control());
    }

    std::string path;
    std::vector<std::string> logs;
    DumpPtr dump;
};

} // namespace

int runAccuracy(const AccuracyArguments& arguments, const CommonArguments& common, Graphics* graphics) {
    const BackendPtr backend = chooseBackend(common);
    const Input fp32(arguments.fp32, common);
    std::optional<Input> fp16;
    std::vector<std::string> inputs = fp32.files();
    if (arguments.fp16) {
        fp16.emplace(*arguments.fp16, common);
        if (!fp32.dump != !fp16->dump)
            throw Error({.cause = "'" + (fp32.dump ? fp32 : *fp16).path + "' is a tensor dump, but '" +
                                  (fp32.dump ? *fp16 : fp32).path + "' is not",
                         .remedy = "give two precision logs or two dumps"});
        inputs.insert(inputs.end(), fp16->files().begin(), fp16->files().end());
    }
    if (!common.png.empty())
        OutputFile::check(common.png, inputs);
    const Exports exports(common, std::move(inputs));

    const RunRecordsPtr wide = fp32.read(*backend);
    const LineupPtr lineup = lineUp(wide, fp16 ? fp16->read(*backend) : nullptr);
    const auto accuracy = std::make_shared<Accuracy>(
        lineup, AccuracySettings{arguments.lossScale, arguments.format.value_or(lineup->naturalFormat())});
    accuracy->addForecasts(*backend, ProgressLine("Forecasting").control());
    const std::vector<Problem> warnings = joined(lineup->warnings, backend->warnings());
    printWarnings(warnings);

    if (exports.wanted()) {
        Table table = accuracyTable(accuracy);
        table.rows = accuracy->listedRows(arguments.abnormalOnly);
        exports.write(table, [&](OutputFile& file, const Control& control) {
            writeAccuracyWorkbook(file, accuracy, table.rows, control);
        });
    }
    if (!common.png.empty())
        graphics->drawMagnitudes(accuracy, common.png);
    if (common.json)
        writeAccuracyJson(*accuracy, arguments.abnormalOnly, warnings, print);
    else
        print(accuracyText(accuracy, arguments.abnormalOnly, wantsColour()));
    return 0;
}

} // namespace ts::cli
