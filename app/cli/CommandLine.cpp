#include "app/cli/CommandLine.h"

#include "app/cli/Commands.h"
#include "app/cli/Terminal.h"
#include "core/accuracy/Accuracy.h"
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

CLI::Validator atLeastZero() {
    const auto check = [](const std::string& text) -> std::string {
        return parseNumber<double>(text).value_or(-1) >= 0 ? "" : "'" + text + "' is not a number from 0 up";
    };
    return {check, ""};
}

class Parser {
public:
    Parser() {
        m_app.require_subcommand(0, 1);
        m_app.set_version_flag("--version", "tensorscope " TENSORSCOPE_VERSION);
        m_app.footer("Exit status: 0 fine, 1 compare found a difference, 2 trouble.");
        describeWindow();
        describeInspect();
        describeCompare();
        describeAccuracy();
        m_devices->add_flag("--json", m_common.json, "Print one JSON object");
        m_devices->add_option("--threads", m_common.threads, "Use at most N threads")
            ->check(atLeastZero())
            ->type_name("N");
        m_example->add_option("FOLDER", m_exampleFolder, "Where to put fp32.npz and fp16.npz")
            ->required()
            ->type_name("");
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
        const bool opensWindow = m_app.get_subcommands().empty();
        if (!opensWindow && !m_window.paths.empty())
            throw Error({.cause = "the argument '" + m_window.paths.front() + "' is not expected",
                         .remedy = "see 'tensorscope --help'"});
        if (opensWindow)
            finishWindowOptions();
        if (!graphics && (opensWindow || !m_common.png.empty()))
            handOver(argv);
        if (m_inspect->parsed())
            return runInspect(m_inspectArguments, m_common);
        if (m_compare->parsed())
            return runCompare(m_compareArguments, m_common, graphics);
        if (m_accuracy->parsed())
            return runAccuracy(m_accuracyArguments, m_common);
        if (m_devices->parsed())
            return runDevices(m_common);
        if (m_example->parsed())
            return runExample(m_exampleFolder, m_common);
        return graphics->openWindow(m_window, chooseBackend(m_common));
    }

private:
    void describeInput(CLI::App& command) {
        command.add_option("--dtype", m_common.dtype, "The dtype of raw files, such as f32 or bf16")
            ->type_name("DTYPE");
        command.add_option("--shape", m_common.shape, "The shape of raw files; one extent may be -1")
            ->type_name("D,D,...");
        command.add_option("--device", m_common.device, "Where the arithmetic runs")
            ->check(CLI::IsMember({"auto", "cpu", "cuda"}))
            ->type_name("");
        command.add_option("--threads", m_common.threads, "Use at most N threads")
            ->check(atLeastZero())
            ->type_name("N");
    }

    void describeOutput(CLI::App& command) {
        command.add_flag("--json", m_common.json, "Print one JSON object in place of the table");
        command.add_option("--xlsx", m_common.xlsx, "Write the table as a workbook")->type_name("FILE");
        command.add_option("--csv", m_common.csv, "Write the table as CSV")->type_name("FILE");
    }

    void describeWindow() {
        m_app
            .add_option("PATH", m_window.paths,
                        "Dumps or precision logs to open in the window: the baseline, then the target")
            ->type_name("");
        m_app.add_flag("--example", m_window.example, "Open the built-in example");
        m_app.add_option("--screenshot", m_window.screenshot, "Open the window off screen, save it and exit")
            ->type_name("FILE.png");
        m_app.add_option("--page", m_window.page, "The page to show")
            ->check(CLI::IsMember({"compare", "accuracy"}))
            ->type_name("");
        m_app.add_option("--size", m_size, "The window's size")->type_name("WxH");
        m_app.add_option("--theme", m_window.theme, "The theme")
            ->check(CLI::IsMember({"light", "dark"}))
            ->type_name("");
        describeInput(m_app);
    }

    void describeInspect() {
        InspectArguments& arguments = m_inspectArguments;
        m_inspect->add_option("PATH", arguments.path, "A file or a folder")->required()->type_name("");
        m_inspect->add_option("--tensor", arguments.tensor, "List this tensor alone")->type_name("NAME");
        m_inspect->add_option("--values", arguments.values, "Add each tensor's first N values")
            ->check(atLeastZero())
            ->type_name("N");
        describeOutput(*m_inspect);
        describeInput(*m_inspect);
    }

    void describeCompare() {
        CompareArguments& arguments = m_compareArguments;
        CLI::App& command = *m_compare;
        const auto addLimit = [&](const char* name, std::optional<double>& limit, const char* help) {
            const auto keep = [&limit](const std::string& text) { limit = parseNumber<double>(text); };
            command.add_option_function<std::string>(name, keep, help)->check(atLeastZero())->type_name("X");
        };
        command.add_option("BASELINE", arguments.baseline, "The dump that is trusted")->required()->type_name("");
        command.add_option("TARGET", arguments.target, "The dump under test")->required()->type_name("");
        addLimit("--threshold", arguments.threshold, "The largest rel_diff that passes (default 1e-3)");
        addLimit("--rtol", arguments.measuring.rtol,
                 "Fail a pair if any |target - baseline| > atol + rtol * |baseline|");
        addLimit("--atol", arguments.measuring.atol, "See --rtol; the one not given keeps its dtype's default");
        command
            .add_option("--rule", arguments.rules,
                        "Judge matching names by a rule, such as 'rel <= 0.0085 or max_abs <= 1e-3'")
            ->allow_extra_args(false)
            ->type_name("REGEX RULE");
        command.add_flag("--strict", arguments.strict, "Count an unmatched tensor as a difference");
        command.add_option("--filter", arguments.filter, "Keep only the rows whose name matches")->type_name("REGEX");
        command.add_option("--exclude", arguments.exclude, "Drop the rows whose name matches")->type_name("REGEX");
        command.add_option("--map", arguments.map, "Rename the baseline's tensors by lines of REGEX => REPLACEMENT")
            ->type_name("FILE");
        command.add_option("--step-offset", arguments.stepOffset, "Pair target step n with baseline step n + N")
            ->type_name("N");
        command.add_flag("--per-token", arguments.measuring.perToken,
                         "Add rel_diff for each token, to --json and --png");
        describeOutput(command);
        command.add_option("--png", m_common.png, "Draw a figure for each pair")->type_name("FOLDER");
        describeInput(command);
    }

    void describeAccuracy() {
        AccuracyArguments& arguments = m_accuracyArguments;
        CLI::App& command = *m_accuracy;
        command.add_option("FP32", arguments.fp32, "Paddle's precision log or folder of logs, or a dump")
            ->required()
            ->type_name("");
        command.add_option("FP16", arguments.fp16, "The mixed-precision run; without it, see what would not fit")
            ->type_name("");
        const auto keepScale = [&arguments](const std::string& text) {
            arguments.lossScale = parseNumber<double>(text).value_or(0);
            if (!(arguments.lossScale > 0) || std::isinf(arguments.lossScale))
                throw CLI::ValidationError("--loss-scale", "'" + text + "' is not a finite number above 0");
        };
        command
            .add_option_function<std::string>("--loss-scale", keepScale,
                                              "The factor on the fp16 run's gradients (default 1)")
            ->type_name("S");
        const auto keepFormat = [&arguments](const std::string& text) {
            arguments.format = findDType(&DTypeInfo::name, text);
        };
        std::vector<std::string> formats(accuracyFormats.size());
        std::ranges::transform(accuracyFormats, formats.begin(), nameOf);
        command.add_option_function<std::string>("--as", keepFormat, "The format that values must fit")
            ->check(CLI::IsMember(formats))
            ->type_name("");
        command.add_flag("--abnormal-only", arguments.abnormalOnly, "List only the flagged rows");
        describeOutput(command);
        describeInput(command);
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
    CLI::App* m_accuracy =
        m_app.add_subcommand("accuracy", "Line up an fp32 and an fp16 run, and flag what overflowed or drifted");
    CLI::App* m_devices = m_app.add_subcommand("devices", "Say where the arithmetic can run");
    CLI::App* m_example = m_app.add_subcommand("example", "Save the two dumps of the built-in example");
    CommonArguments m_common;
    WindowOptions m_window;
    std::string m_size;
    InspectArguments m_inspectArguments;
    CompareArguments m_compareArguments;
    AccuracyArguments m_accuracyArguments;
    std::string m_exampleFolder;
};

} // namespace

int run(int argc, char** argv, Graphics* graphics) {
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
