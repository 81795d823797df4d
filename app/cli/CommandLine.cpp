#include "app/cli/CommandLine.h"

#include "CaptureScript.h"
#include "app/cli/Options.h"
#include "app/cli/Terminal.h"
#include "core/base/PartFiles.h"
#include "core/base/Text.h"

#include <CLI/CLI.hpp>

#include <cerrno>
#include <filesystem>
#include <unistd.h>

namespace ts::cli {
namespace {

constexpr int troubleStatus = 2;

[[noreturn]] void handOver(char** argv) {
    std::error_code ignored;
    const std::string program =
        std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path() / "tensorscope-gui";
    ::execv(program.c_str(), argv);
    throw Error({.file = program,
                 .cause = "cannot start: " + systemCause(errno),
                 .remedy = "the window and the pictures need this program beside tensorscope"});
}

class Parser {
public:
    Parser() {
        m_app.require_subcommand(0, 1);
        m_app.set_version_flag("--version", "tensorscope " TENSORSCOPE_VERSION);
        m_app.footer("Exit status: 0 fine, 1 compare found a difference, 2 trouble.");
        describeWindow();
        describe(*m_inspect, m_inspectArguments, m_common);
        describe(*m_compare, m_compareArguments, m_common);
        describe(*m_rotate, m_rotateArguments, m_common);
        describe(*m_accuracy, m_accuracyArguments, m_common);
        m_devices->add_flag("--json", m_common.json, "Print one JSON object");
        describe(*m_log, m_logArguments, m_common);
        describe(*m_trace, m_traceArguments, m_common);
        describe(*m_merge, m_mergeArguments, m_common);
        describe(*m_export, m_exportArguments, m_common);
        m_report->add_option("PATH", m_reportPaths, "A workspace, or dumps, logs, traces and run folders")
            ->required()
            ->type_name("");
        m_report->add_option("-o", m_window.report, "A file that ends in .xlsx, .html, .pdf or .md")
            ->required()
            ->type_name("FILE");
        m_report->add_flag("--json", m_window.json, "Print one JSON object");
        describeInput(*m_report, m_common);
        describeThreads(*m_devices, m_common);
        m_example->add_option("FOLDER", m_exampleFolder, "Where to put them")->required()->type_name("");
        m_example->add_flag("--json", m_common.json, "Print one JSON object");
    }

    int run(int argc, char** argv, Graphics* graphics) {
        try {
            m_app.parse(argc, argv);
        } catch (const CLI::Success& request) {
            return m_app.exit(request);
        } catch (const CLI::ParseError& error) {
            const auto chosen = m_app.get_subcommands();
            throw Error(
                {.cause = error.what(),
                 .remedy = "see 'tensorscope " + (chosen.empty() ? "" : chosen[0]->get_name() + " ") + "--help'"});
        }
        const bool opensWindow = m_app.get_subcommands().empty() || m_report->parsed();
        if (!m_app.get_subcommands().empty() && !m_window.paths.empty())
            throw Error({.cause = "the argument '" + m_window.paths.front() + "' is not expected",
                         .remedy = "see 'tensorscope --help'"});
        if (m_report->parsed())
            m_window.paths = m_reportPaths;
        if (opensWindow)
            finishWindowOptions();
        if (!graphics && (opensWindow || m_common.wantsPictures()))
            handOver(argv);
        if (m_inspect->parsed())
            return runInspect(m_inspectArguments, m_common);
        if (m_compare->parsed())
            return runCompare(m_compareArguments, m_common, graphics);
        if (m_accuracy->parsed())
            return runAccuracy(m_accuracyArguments, m_common, graphics);
        if (m_rotate->parsed())
            return runRotate(m_rotateArguments, m_common, graphics);
        if (m_log->parsed())
            return runLog(m_logArguments, m_common, graphics);
        if (m_trace->parsed())
            return runTrace(m_traceArguments, m_common, graphics);
        if (m_merge->parsed())
            return runMerge(m_mergeArguments, m_common, graphics);
        if (m_export->parsed())
            return runExport(m_exportArguments, m_common);
        if (m_devices->parsed())
            return runDevices(m_common);
        if (m_captureScript->parsed()) {
            print(captureScript);
            return 0;
        }
        if (m_example->parsed())
            return runExample(m_exampleFolder, m_common);
        return graphics->openWindow(m_window, chooseBackend(m_common));
    }

private:
    void describeWindow() {
        m_app
            .add_option("PATH", m_window.paths,
                        "Dumps, logs or traces to open in the window: the baseline, then the target")
            ->type_name("");
        m_app.add_flag("--example", m_window.example, "Open the built-in example");
        m_app.add_option("--screenshot", m_window.screenshot, "Open the window off screen, save it and exit")
            ->type_name("FILE.png");
        m_app.add_option("--page", m_window.page, "The page to show")
            ->check(CLI::IsMember({"compare", "rotate", "accuracy", "curves", "trace"}))
            ->type_name("");
        m_app.add_option("--size", m_size, "The window's size")->type_name("WxH");
        m_app.add_option("--theme", m_window.theme, "The theme")
            ->check(CLI::IsMember({"light", "dark"}))
            ->type_name("");
        describeInput(m_app, m_common);
    }

    void finishWindowOptions() {
        m_window.raw = parseRawOptions(m_common.dtype, m_common.shape);
        if (!m_size.empty()) {
            const std::vector<std::string_view> sides = split(m_size, "x");
            m_window.width = parseNumber<int>(sides.front()).value_or(0);
            m_window.height = parseNumber<int>(sides.back()).value_or(0);
            if (sides.size() != 2 || std::min(m_window.width, m_window.height) < 100 ||
                std::max(m_window.width, m_window.height) > 8192)
                throw Error({.place = "--size",
                             .cause = "'" + m_size + "' is not a size",
                             .remedy = "write it like 1366x768, each side from 100 to 8192"});
        }
        for (const std::string& path : m_window.paths)
            if (::access(path.c_str(), F_OK) != 0)
                throw Error({.file = path,
                             .cause = "cannot open: " + systemCause(errno),
                             .remedy = path.find_first_of("./") == std::string::npos
                                           ? "it is no command either, see 'tensorscope --help'"
                                           : ""});
    }

    CLI::App m_app{"Finds where two runs of a model differ. Without a command it opens the window.", "tensorscope"};
    CLI::App* m_inspect = m_app.add_subcommand("inspect", "List a dump's tensors with their statistics");
    CLI::App* m_compare = m_app.add_subcommand("compare", "Pair and diff two dumps");
    CLI::App* m_rotate =
        m_app.add_subcommand("rotate", "Hadamard-rotate a tensor, and measure its outliers and quantisation error");
    CLI::App* m_accuracy =
        m_app.add_subcommand("accuracy", "Line up an fp32 and an fp16 run, and flag what overflowed or drifted");
    CLI::App* m_log = m_app.add_subcommand("log", "Read training logs, and find where runs part, spike or turn NaN");
    CLI::App* m_trace =
        m_app.add_subcommand("trace", "Total a profiler trace by layer, operator and kernel, or diff two");
    CLI::App* m_report =
        m_app.add_subcommand("report", "Write the findings of all pages as xlsx, HTML, PDF or Markdown");
    CLI::App* m_merge = m_app.add_subcommand("merge", "Join the parts of a comparison that ran in shards");
    CLI::App* m_export = m_app.add_subcommand("export", "Save a tensor, slice, difference or rotation for Python");
    CLI::App* m_captureScript =
        m_app.add_subcommand("capture-script", "Print the Python file that dumps a PyTorch model's tensors");
    CLI::App* m_devices = m_app.add_subcommand("devices", "Say where the arithmetic can run");
    CLI::App* m_example = m_app.add_subcommand("example", "Save the two run folders of the built-in example");
    CommonArguments m_common;
    WindowOptions m_window;
    std::string m_size;
    InspectArguments m_inspectArguments;
    CompareArguments m_compareArguments;
    RotateArguments m_rotateArguments;
    AccuracyArguments m_accuracyArguments;
    LogArguments m_logArguments;
    TraceArguments m_traceArguments;
    MergeArguments m_mergeArguments;
    ExportArguments m_exportArguments;
    std::vector<std::string> m_reportPaths;
    std::string m_exampleFolder;
};

} // namespace

int run(int argc, char** argv, Graphics* graphics) {
    removePartFilesOnSignal();
    try {
        return Parser().run(argc, argv, graphics);
    } catch (const NoTensors& error) {
        printWarnings(error.warnings());
        printError(error.problem());
    } catch (const std::exception& error) {
        printError(problemOf(error));
    }
    return troubleStatus;
}

} // namespace ts::cli
