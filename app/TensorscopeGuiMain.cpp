// `tensorscope-gui` takes the same command lines as `tensorscope`, and adds the window and the pictures.
#include "app/cli/CommandLine.h"
#include "app/gui/accuracy/Findings.h"
#include "app/gui/compare/Figures.h"
#include "app/gui/curves/FigureView.h"
#include "app/gui/rotate/RotationView.h"
#include "app/gui/shell/Pictures.h"
#include "app/gui/shell/Theme.h"
#include "app/gui/trace/TracePage.h"
#include "app/gui/window/MainWindow.h"
#include "app/gui/window/Reporting.h"
#include "core/base/OutputFile.h"
#include "core/base/Text.h"
#include "core/json/JsonWriter.h"
#include "core/text/Unicode.h"

#include <QApplication>
#include <QSettings>
#include <QTemporaryDir>

#include <clocale>
#include <cstdio>

namespace {

using namespace ts;

class QtGraphics final : public cli::Graphics {
public:
    explicit QtGraphics(char* programName) : m_arguments{programName, nullptr} {}

    int openWindow(const cli::WindowOptions& options, BackendPtr backend) override {
        const std::string& output = options.report.empty() ? options.screenshot : options.report;
        const bool offScreen = !output.empty();
        if (offScreen)
            OutputFile::check(output, options.paths);
        if (!options.report.empty())
            gui::requireReportName(options.report);
        start(offScreen);
        gui::applyTheme(options.theme.empty() ? QSettings().value("theme").toString()
                                              : QString::fromStdString(options.theme));
        gui::Session session(std::move(backend));
        gui::MainWindow window(session);
        if (offScreen || options.width > 0)
            window.resize(options.width > 0 ? QSize(options.width, options.height) : QSize(1366, 768));
        window.show();
        if (options.example)
            session.sources().openExample();
        session.sources().open(options.paths, {}, options.raw);
        window.showPage(QString::fromStdString(options.page));
        if (offScreen)
            return options.report.empty() ? saveScreenshot(window, output) : saveReport(window, options);
        window.workspace().offerRecovery();
        return QApplication::exec();
    }

    void drawFigures(const Comparison& comparison, const std::string& folder, const Backend& backend,
                     const Control& control) override {
        start(true);
        gui::applyTheme("light");
        gui::writeFigures(comparison, folder, backend, control);
    }

    void drawRotation(const std::shared_ptr<const RotationStudy>& study, BackendPtr backend,
                      const std::string& path) override {
        start(true);
        gui::applyTheme("light");
        gui::Session session(std::move(backend));
        gui::RotationView view(session);
        view.resize(1280, 860);
        view.show();
        view.showStudy(study, QObject::tr("along axis %1").arg(study->axis), &gui::Ink::baseline);
        session.jobs().waitUntilIdle();
        if (const std::vector<Problem> problems = session.problems().all(); !problems.empty())
            throw Error(problems.front());
        gui::savePng(view.grab().toImage(), path, {});
    }

    void drawMagnitudes(const AccuracyPtr& accuracy, const std::string& path) override {
        start(true);
        gui::applyTheme("light");
        gui::RangePlot plot;
        plot.resize(800, 1000);
        gui::Findings(accuracy).drawIn(plot);
        gui::savePng(plot.picture(), path, {});
    }

    void drawCurves(const logs::Figure& figure, const logs::Runs& runs, const logs::OutputOptions& options,
                    const std::string& path) override {
        if (!m_application) {
            start(true);
            gui::applyTheme("light");
            m_occurrences = logs::occurrencesOf(runs.runs, options.tolerance);
        }
        const auto drawing = std::make_shared<const gui::Drawing>(
            figure, m_occurrences, gui::Drawing::Settings{.smoothing = options.smoothing.value_or(0)});
        gui::savePng(gui::pictureOf(drawing), path, runs.files);
    }

    void drawTrace(const traces::Breakdown& report, const std::string& path,
                   const std::vector<std::string>& inputs) override {
        start(true);
        gui::applyTheme("light");
        gui::savePng(gui::pictureOf(report), path, inputs);
    }

private:
    void start(bool offScreen) {
        if (offScreen) {
            // What is drawn off screen neither depends on the user's settings nor changes them.
            qputenv("QT_QPA_PLATFORM", "offscreen");
            QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, m_scratch.emplace().path());
        } else if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
                   qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
            throw Error({.cause = "there is no display to open the window on",
                         .remedy = "use --screenshot FILE.png, or a command such as 'tensorscope compare'"});
        }
        if (offScreen && qEnvironmentVariableIsEmpty("XDG_RUNTIME_DIR")) // or Qt warns of it
            qputenv("XDG_RUNTIME_DIR", QFile::encodeName(m_scratch->path()));
        qInstallMessageHandler(stopOnFatal);
        m_application.emplace(m_argumentCount, m_arguments.data());
        std::setlocale(LC_NUMERIC, "C"); // QApplication adopts the user's locale, decimal comma and all
        QApplication::setOrganizationName("tensorscope");
        QApplication::setApplicationName("tensorscope");
    }

    /// Qt aborts if it cannot reach the display; that is trouble like any other, not a crash.
    static void stopOnFatal(QtMsgType type, const QMessageLogContext&, const QString& message) {
        if (message.contains("propagateSizeHints")) // the off-screen platform says this of every window
            return;
        std::fprintf(stderr, "tensorscope: %s: %s\n", type == QtFatalMsg ? "error" : "warning",
                     qPrintable(message.trimmed()));
        if (type == QtFatalMsg)
            std::_Exit(2);
    }

    static int saveScreenshot(gui::MainWindow& window, const std::string& path) {
        window.waitUntilIdle();
        gui::savePng(window.grab().toImage(), path, window.session().sources().files());
        return tellTrouble(window);
    }

    static int saveReport(gui::MainWindow& window, const cli::WindowOptions& options) {
        window.waitUntilIdle();
        std::shared_ptr<const Report> document;
        gui::gatherReport(window,
                          [&document](std::shared_ptr<const Report> gathered) { document = std::move(gathered); });
        window.waitUntilIdle();
        if (tellTrouble(window) != 0 || window.session().sources().all().empty())
            throw Error({.file = options.report, .cause = "it was not written, as an input could not be read"});
        gui::writeReport(*document, options.report, window.session().sources().files());
        JsonWriter json;
        json.object([&] {
            json.field("file", options.report);
            json.key("findings").array(document->findings, [&](const auto& line) {
                json.array(std::array{line.first, line.second});
            });
            json.warnings(window.session().problems().all());
        });
        std::string text;
        for (const auto& [item, finding] : document->findings)
            text += item + ": " + printable(finding) + "\n";
        std::fputs((options.json ? json.finish() : text).c_str(), stdout);
        return 0;
    }

    /// Returns the exit status.
    static int tellTrouble(gui::MainWindow& window) {
        for (const Problem& problem : window.session().problems().all())
            std::fprintf(stderr, "tensorscope: warning: %s\n", printable(problem.text()).c_str());
        const auto& sources = window.session().sources().all();
        return std::ranges::any_of(sources, [](const auto& source) { return source->failure() != nullptr; }) ? 2 : 0;
    }

    // Qt gets no arguments: it would take a file named -style or -plugin for its own option.
    int m_argumentCount = 1;
    std::array<char*, 2> m_arguments;
    std::optional<QTemporaryDir> m_scratch;
    std::optional<QApplication> m_application;
    std::vector<logs::Occurrence> m_occurrences;
};

} // namespace

int main(int argc, char** argv) {
    QtGraphics graphics(argv[0]);
    return cli::run(argc, argv, &graphics);
}
