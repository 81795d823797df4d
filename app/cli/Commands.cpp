#include "app/cli/Commands.h"

#include "app/cli/Terminal.h"
#include "core/base/Text.h"
#include "core/compare/ComparisonReport.h"
#include "core/cpu/CpuBackend.h"
#include "core/cpu/Parallel.h"
#include "core/example/Example.h"
#include "core/inspect/Inspection.h"
#include "core/report/JsonWriter.h"
#include "core/report/TextTable.h"
#include "core/report/Workbook.h"

#include <algorithm>

namespace ts::cli {
namespace {

constexpr std::string_view noCuda = "this build has no CUDA backend";

DumpPtr open(const std::string& path, const CommonArguments& common) {
    const ProgressLine progress("Opening");
    return openDump(path, parseRawOptions(common.dtype, common.shape), progress.control());
}

/// Opens two dumps side by side. If both are bad, the first one's error is thrown.
std::array<DumpPtr, 2> openBoth(const std::array<std::string, 2>& paths, const CommonArguments& common) {
    const RawOptions raw = parseRawOptions(common.dtype, common.shape);
    const ProgressLine progress("Opening");
    std::array<DumpPtr, 2> dumps;
    std::array<std::exception_ptr, 2> errors;
    parallelFor(paths.size(), [&](std::size_t side) {
        try {
            dumps[side] = openDump(paths[side], raw, side == 0 ? progress.control() : Control());
        } catch (const std::exception&) {
            errors[side] = std::current_exception();
        }
    });
    for (const std::exception_ptr& error : errors)
        if (error)
            std::rethrow_exception(error);
    return dumps;
}

/// The files of --xlsx and --csv.
class Exports {
public:
    /// Tries each path at once, so that a bad one is refused before the work and not after it.
    Exports(const CommonArguments& common, std::vector<std::string> inputs)
        : m_common(common), m_inputs(std::move(inputs)) {
        if (!common.xlsx.empty() && common.xlsx == common.csv)
            throw Error({.file = common.xlsx, .cause = "--xlsx and --csv name the same file"});
        for (const std::string& path : {common.xlsx, common.csv})
            if (!path.empty())
                OutputFile::check(path, m_inputs);
    }

    bool wanted() const { return !m_common.xlsx.empty() || !m_common.csv.empty(); }

    /// CSV gets the first table alone.
    void write(const std::vector<Table>& tables) const {
        if (!m_common.xlsx.empty()) {
            const ProgressLine progress("Writing the workbook");
            OutputFile file(m_common.xlsx, m_inputs);
            writeWorkbook(file, tables, progress.control());
        }
        if (!m_common.csv.empty())
            writeWholeFile(m_common.csv, csvText(tables.front()), m_inputs);
    }

private:
    const CommonArguments& m_common;
    std::vector<std::string> m_inputs;
};

CompareOptions optionsOf(const CompareArguments& arguments) {
    CompareOptions options{
        .pairing = {.stepOffset = arguments.stepOffset}, .measuring = arguments.measuring, .strict = arguments.strict};
    if (!arguments.map.empty())
        options.pairing.map = NameMap::fromFile(arguments.map);
    if (arguments.filter)
        options.filter.emplace(*arguments.filter, "--filter");
    if (arguments.exclude)
        options.exclude.emplace(*arguments.exclude, "--exclude");
    options.criteria.everyElementClose = arguments.measuring.rtol || arguments.measuring.atol;
    if (arguments.threshold || options.criteria.everyElementClose)
        options.criteria.threshold = arguments.threshold;
    for (const auto& [names, condition] : arguments.rules)
        options.criteria.rules.emplace_back(names, condition);
    return options;
}

void printTrouble(const Comparison& comparison) {
    std::vector<Problem> errors;
    for (const PairRow& row : comparison.rows)
        if (row.problem)
            errors.push_back(*row.problem);
    std::vector<Problem> warnings = comparison.allWarnings();
    std::erase_if(warnings, [&](const Problem& warning) { return std::ranges::find(errors, warning) != errors.end(); });
    printWarnings(warnings);
    std::ranges::for_each(errors, printError);
}

} // namespace

BackendPtr chooseBackend(const CommonArguments& common) {
    if (common.device == "cuda")
        throw Error({.place = "--device cuda",
                     .cause = "no GPU is usable: " + std::string(noCuda),
                     .remedy = "use --device cpu"});
    setThreadCount(common.threads);
    return cpuBackend();
}

int runInspect(const InspectArguments& arguments, const CommonArguments& common) {
    const BackendPtr backend = chooseBackend(common);
    const DumpPtr dump = open(arguments.path, common);
    const Exports exports(common, dump->files);
    const Inspection inspection =
        inspect(dump, {arguments.tensor, arguments.values}, *backend, ProgressLine("Reading").control());
    printWarnings(inspection.warnings);
    exports.write({tensorTable(inspection.rows)});
    print(common.json ? inspectionJson(inspection) : inspectionText(inspection, wantsColour()));
    return 0;
}

int runCompare(const CompareArguments& arguments, const CommonArguments& common, Graphics* graphics) {
    const BackendPtr backend = chooseBackend(common);
    CompareOptions options = optionsOf(arguments);
    const auto [baseline, target] = openBoth({arguments.baseline, arguments.target}, common);
    // Left to the end of the process: freeing the index of ten thousand files takes a twentieth of the run.
    static Comparison* kept = nullptr;
    kept = new Comparison(planComparison(baseline, target, std::move(options)));
    Comparison& comparison = *kept;
    const Exports exports(common, comparison.inputs());
    if (!common.png.empty())
        createFolder(common.png);
    measureAll(comparison, *backend, ProgressLine("Comparing").control());
    printTrouble(comparison);
    if (exports.wanted())
        exports.write({pairTable(comparison.rows), summaryTable(comparison, comparison.rows.size())});
    if (!common.png.empty())
        graphics->drawFigures(comparison, common.png, *backend, ProgressLine("Drawing").control());
    print(common.json ? comparisonJson(comparison) : comparisonText(comparison, wantsColour()));
    return comparison.exitStatus();
}

int runDevices(const CommonArguments& common) {
    setThreadCount(common.threads);
    if (!common.json) {
        print("CPU   " + bestKernels().name() + ", " + counted(threadCount(), "thread") +
              "\nCUDA  not usable: " + std::string(noCuda) + "\n");
        return 0;
    }
    JsonWriter json;
    json.object([&] {
        json.key("cpu").object([&] {
            json.field("target", bestKernels().name());
            json.field("threads", Index{threadCount()});
        });
        json.key("cuda").object([&] {
            json.key("built").boolean(false);
            json.key("usable").boolean(false);
            json.field("reason", noCuda);
            json.key("gpus").array(Shape{});
        });
        json.warnings({});
    });
    print(json.finish());
    return 0;
}

int runExample(const std::string& folder, const CommonArguments& common) {
    const ExamplePaths paths = writeExample(folder);
    JsonWriter json;
    json.object([&] {
        json.field("baseline", paths.baseline);
        json.field("target", paths.target);
        json.warnings({});
    });
    print(common.json ? json.finish() : printable(paths.baseline) + "\n" + printable(paths.target) + "\n");
    return 0;
}

} // namespace ts::cli
