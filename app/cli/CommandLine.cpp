#include "app/cli/CommandLine.h"

#include "CaptureScript.h"
#include "app/cli/Options.h"
#include "app/cli/Terminal.h"
#include "core/base/InputFile.h"
#include "core/base/PartFiles.h"
#include "core/base/Text.h"
#include "core/investigation/Workspace.h"

#include <CLI/CLI.hpp>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <sstream>

namespace ts::cli {
namespace {

constexpr int troubleStatus = 2;

[[noreturn]] void handOver(char** argv) {
    const std::string program = programBeside("tensorscope-gui");
    ::execv(program.c_str(), argv);
    if (errno == ENOENT) // the wheel has none, and uses that of the Debian package
        ::execvp("tensorscope-gui", argv);
    throw Error({.file = program,
                 .cause = "cannot start: " + systemCause(errno),
                 .remedy = "the window and the pictures need this program beside tensorscope or on the PATH"});
}

int printCaptureScript(const Invocation& invocation) {
    const std::string& engine = invocation.arguments.engine;
    print(engine == "c" ? cRecorder : engine == "llama.cpp" ? llamaCppRecorder : pythonRecorder);
    return 0;
}

struct Command {
    const char* name;
    const char* help;
    void (Describer::*describe)(CLI::App&) const;
    int (*run)(const Invocation&);
};

constexpr std::array<Command, 13> commands{{
    {"inspect", "List a dump's tensors with their statistics", &Describer::inspect, runInspect},
    {"compare", "Pair and diff two dumps", &Describer::compare, runCompare},
    {"rotate", "Hadamard-rotate a tensor, and measure its outliers and quantisation error", &Describer::rotate,
     runRotate},
    {"accuracy", "Line up an fp32 and an fp16 run, and flag what overflowed or drifted", &Describer::accuracy,
     runAccuracy},
    {"log", "Read training logs, and find where runs part, spike or turn NaN", &Describer::log, runLog},
    {"trace", "Total a profiler trace by layer, operator and kernel, or diff two", &Describer::trace, runTrace},
    {"watch", "Say where a watched training first made a NaN, and what is about to overflow", &Describer::watch,
     runWatch},
    {"report", "Write the findings of all pages as xlsx, HTML, PDF or Markdown", &Describer::report, runReport},
    {"merge", "Join the parts of a comparison that ran in shards", &Describer::merge, runMerge},
    {"export", "Save a tensor, slice, difference or rotation for Python", &Describer::exporting, runExport},
    {"capture-script", "Print the file that dumps the tensors of PyTorch, ONNX Runtime, llama.cpp or C",
     &Describer::captureScript, printCaptureScript},
    {"devices", "Say where the arithmetic can run", &Describer::devices, runDevices},
    {"example", "Save the two run folders of the built-in example", &Describer::example, runExample},
}};

void requireExisting(const Words& paths) {
    for (const std::string& path : paths)
        if (::access(path.c_str(), F_OK) != 0)
            throw Error({.file = path,
                         .cause = "cannot open: " + systemCause(errno),
                         .remedy = path.find_first_of("./") == std::string::npos
                                       ? "it is no command either, see 'tensorscope --help'"
                                       : ""});
}

class Parser {
public:
    Parser() {
        m_app.require_subcommand(0, 1);
        m_app.set_version_flag("--version", "tensorscope " TENSORSCOPE_VERSION);
        m_app.footer("Exit status: 0 fine, 1 compare found a difference or watch a NaN, 2 trouble.");
        for (const Command& command : commands)
            add(command);
        describeWindow();
    }

    explicit Parser(const std::string& only) { add(*std::ranges::find(commands, only, &Command::name)); }

    int run(int argc, char** argv, Graphics* graphics) {
        try {
            parseWords({argv + std::min(argc, 1), argv + argc});
        } catch (const CLI::Success& request) {
            std::ostringstream help;
            const int status = m_app.exit(request, help);
            print(help.str());
            return status;
        }
        if (!graphics && (chosen().empty() || chosen() == "report" || m_invocation.common.wantsPictures()))
            handOver(argv);
        if (chosen().empty())
            return openWindow(*graphics);
        if (const std::string stray = m_window.paths.empty() ? m_settings.firstGivenTo(m_app) : m_window.paths.front();
            !stray.empty())
            throw Error(
                {.cause = "the argument '" + stray + "' is not expected", .remedy = "see 'tensorscope --help'"});
        m_invocation.graphics = graphics;
        buildInvestigation();
        return std::ranges::find(commands, chosen(), &Command::name)->run(m_invocation);
    }

    Invocation invocationOf(Words words) {
        parseWords(std::move(words));
        buildInvestigation();
        return m_invocation;
    }

    bool accepts(Words words) try {
        parseWords(std::move(words));
        return true;
    } catch (const CLI::Success&) {
        return true;
    } catch (const Error&) {
        return false;
    }

    const CLI::App& app() const { return m_app; }

private:
    void add(const Command& command) {
        (m_describer.*command.describe)(*m_app.add_subcommand(command.name, command.help));
    }

    void parseWords(Words words) try {
        std::ranges::reverse(words);
        m_app.parse(std::move(words));
    } catch (const CLI::Success&) {
        throw;
    } catch (const CLI::ParseError& error) {
        throw Error({.cause = error.what(),
                     .remedy = "see 'tensorscope " + (chosen().empty() ? "" : chosen() + " ") + "--help'"});
    }

    /// The command's name; empty for the window.
    std::string chosen() const {
        return m_app.get_subcommands().empty() ? "" : m_app.get_subcommands().front()->get_name();
    }

    void buildInvestigation() {
        Investigation& investigation = m_invocation.investigation;
        const bool isReport = chosen() == "report";
        Words paths = m_invocation.arguments.paths;
        for (const auto& path : {m_invocation.arguments.first, m_invocation.arguments.second})
            if (path)
                paths.push_back(*path);
        const RawOptions raw = parseRawOptions(m_invocation.common.dtype, m_invocation.common.shape);
        if (isReport)
            requireExisting(paths);
        if (const auto workspace = std::ranges::find_if(paths, isWorkspace); isReport && workspace != paths.end()) {
            investigation = readWorkspace(*workspace, m_invocation.warnings);
            m_invocation.workspace = {absolutePath(*workspace), investigation};
            if (paths.size() > 1)
                m_invocation.warnings.push_back(
                    {.file = *workspace, .cause = "a workspace has its own sources, so the other paths are left out"});
        } else {
            for (const std::string& path : paths)
                investigation.sources.push_back({isReport ? absolutePath(path) : path, raw});
        }
        if (!isReport) // scripts rely on the exit status that the threshold gives
            investigation.requests.compare.judgesByCause = false;
        m_settings.applyTo(investigation.requests);
    }

    void describeWindow() {
        m_app
            .add_option("PATH", m_window.paths,
                        "Dumps, logs, traces or watch folders to open in the window: the baseline, then the target")
            ->type_name("");
        m_app.add_flag("--example", m_window.example, "Open the built-in example");
        m_app.add_option("--screenshot", m_window.screenshot, "Open the window off screen, save it and exit")
            ->type_name("FILE.png");
        m_app.add_option("--page", m_window.page, "The page to show")
            ->check(CLI::IsMember({"compare", "rotate", "accuracy", "curves", "trace", "watch"}))
            ->type_name("");
        m_app.add_option("--view", m_window.view, "The view of the Compare page to show")
            ->check(CLI::IsMember({"overview", "maps", "values", "heads", "lines", "steps", "logits"}))
            ->type_name("");
        m_app.add_option("--size", m_size, "The window's size")->type_name("WxH");
        m_app.add_option("--theme", m_window.theme, "The theme")
            ->check(CLI::IsMember({"light", "dark"}))
            ->type_name("");
        m_describer.input(m_app);
        m_settings.describeAll(m_app);
    }

    int openWindow(Graphics& graphics) {
        const CommonArguments& common = m_invocation.common;
        m_window.raw = parseRawOptions(common.dtype, common.shape);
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
        requireExisting(m_window.paths);
        m_window.applyFlags = [this](Requests& requests) { m_settings.applyTo(requests); };
        m_window.applyFlags(
            m_invocation.investigation.requests); // so that a bad one is refused before the window opens
        return graphics.openWindow(m_window, chooseBackend(common));
    }

    CLI::App m_app{"Finds where two runs of a model differ. Without a command it opens the window.", "tensorscope"};
    Settings m_settings;
    Invocation m_invocation;
    Describer m_describer{m_invocation.arguments, m_invocation.common, m_settings};
    WindowOptions m_window;
    std::string m_size;
};

/// "watch" is a command, and the usual name of its folder. It is the folder if that is there and only the window can
/// take the words.
bool startsWithFolderNamedWatch(Words words) {
    if (words.empty() || words.front() != "watch" || ::access("watch", F_OK) != 0 || Parser().accepts(words))
        return false;
    words.front() = "./watch";
    return Parser().accepts(words);
}

} // namespace

Invocation parse(const std::string& command, const Words& words) {
    return Parser(command).invocationOf(joined({command}, words));
}

std::vector<Flag> flagsOf(const std::string& command) {
    const Parser parser(command);
    std::vector<Flag> flags;
    for (const CLI::Option* option : parser.app().get_subcommand(command)->get_options()) {
        Words names = option->get_lnames();
        std::erase_if(names, [&](const std::string& name) { return std::ranges::count(option->get_fnames(), name); });
        if (!names.empty())
            flags.push_back({std::move(names), option->get_description(), option->get_items_expected_min(),
                             option->get_trigger_on_parse()});
    }
    return flags;
}

int run(int argc, char** argv, Graphics* graphics) {
    holdClosedStreams();
    removePartFilesOnSignal();
    try {
        std::string folder = "./watch";
        std::vector<char*> words(argv, argv + argc + 1);
        if (startsWithFolderNamedWatch({argv + std::min(argc, 1), argv + argc}))
            words[1] = folder.data();
        return Parser().run(argc, words.data(), graphics);
    } catch (const NoTensors& error) {
        printWarnings(error.warnings());
        printError(error.problem());
    } catch (const std::exception& error) {
        printError(problemOf(error));
    }
    return troubleStatus;
}

} // namespace ts::cli
