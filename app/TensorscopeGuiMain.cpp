// `tensorscope-gui` takes the same command lines as `tensorscope`, and adds the window and the pictures.
#include "app/cli/CommandLine.h"
#include "app/gui/compare/ComparePage.h"
#include "app/gui/report/CurvePictures.h"
#include "app/gui/report/Illustrations.h"
#include "app/gui/report/PairFigures.h"
#include "app/gui/report/ReportFile.h"
#include "app/gui/report/TensorPictures.h"
#include "app/gui/report/TracePictures.h"
#include "app/gui/report/WatchPictures.h"
#include "app/gui/shell/Theme.h"
#include "app/gui/window/MainWindow.h"
#include "core/sources/Opening.h"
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
        const bool offScreen = !options.screenshot.empty();
        Requests flagged = Requests::usual();
        options.applyFlags(flagged);
        OutputGuard guard(options.paths);
        guard.addInputs([request = flagged.compare] { return request.files(); });
        const std::optional<Destination> screenshot = guard.claimIfGiven(options.screenshot);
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
        session.edit(options.applyFlags);
        window.showPage(
            QString::fromStdString(options.page.empty() && !options.view.empty() ? "compare" : options.page));
        showView(window, options);
        if (screenshot)
            return saveScreenshot(window, *screenshot, guard);
        window.workspace().offerRecovery();
        return QApplication::exec();
    }

    void writeReport(Report report, const Investigation& investigation, const SourceList& sources,
                     const Results& results, const BackendPtr& backend, const Destination& file) override {
        startDrawing();
        gui::Illustrations illustrations;
        if (reportFormatOf(file.path()) != ReportFormat::Markdown)
            illustrations = {investigation, sources, results, backend};
        while (!illustrations.isPainted())
            illustrations.paintNext();
        gui::writeReport(std::move(report), illustrations, file);
    }

    void drawFigures(const Comparison& comparison, const std::vector<Destination>& files, const Backend& backend,
                     const Control& control) override {
        startDrawing();
        gui::writeFigures(comparison, files, backend, control);
    }

    void drawRotation(const std::shared_ptr<const RotationStudy>& study, const BackendPtr& backend,
                      const Destination& file) override {
        save(gui::rotationPicture(study, QObject::tr("along axis %1").arg(study->axis), Baseline, 1280, backend), file);
    }

    void drawMagnitudes(const AccuracyPtr& accuracy, const Destination& file) override {
        save(gui::magnitudePicture(accuracy, {800, 1000}), file);
    }

    void drawCurves(std::span<const logs::Figure> figures, const std::vector<logs::Occurrence>& occurrences,
                    double smoothing, const Destination& file) override {
        std::vector<gui::Picture> pictures;
        for (const logs::Figure& figure : figures)
            pictures.push_back(gui::figurePicture(std::make_shared<const gui::Drawing>(
                figure, occurrences, gui::Drawing::Settings{.smoothing = smoothing})));
        startDrawing();
        gui::writePictures(std::move(pictures), file);
    }

    void drawTrace(const traces::Breakdown& breakdown, const Destination& file) override {
        save(gui::timelinePicture(breakdown), file);
    }

    void drawWatch(const watch::RecordPtr& record, const Destination& file) override {
        save(gui::watchPicture(record, gui::WatchView::in({}, *record), {1280, 900}), file);
    }

private:
    static void showView(gui::MainWindow& window, const cli::WindowOptions& options) {
        const auto* view = std::ranges::find(gui::allViews, options.view, [](gui::View each) { return keyOf(each); });
        if (view == gui::allViews.end())
            return;
        const auto show = [page = window.findChild<gui::ComparePage*>(), view] { page->showView(*view); };
        show();
        if (std::ranges::any_of(options.paths, isWorkspace)) // it restores its own view once its dumps are compared
            window.session().jobs().whenIdle(&window, show, gui::JobBoard::Turn::Last);
    }

    void startDrawing() {
        if (m_application)
            return;
        start(true);
        gui::applyTheme("light");
    }

    void save(const gui::Picture& picture, const Destination& file) {
        startDrawing();
        gui::writePictures({picture}, file);
    }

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
        QHashSeed::setDeterministicGlobalSeed(); // a PDF lists its fonts in the order of a hash table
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

    /// Returns the exit status.
    static int saveScreenshot(gui::MainWindow& window, const Destination& file, OutputGuard& guard) {
        window.waitUntilIdle();
        window.session().spareInputsIn(guard);
        gui::savePng(window.grab().toImage(), file);
        for (const Problem& problem : window.session().problems().all())
            std::fprintf(stderr, "tensorscope: warning: %s\n", printable(problem.text()).c_str());
        return std::ranges::any_of(window.session().sources().all(), &OpenSource::failure) ? 2 : 0;
    }

    // Qt gets no arguments: it would take a file named -style or -plugin for its own option.
    int m_argumentCount = 1;
    std::array<char*, 2> m_arguments;
    std::optional<QTemporaryDir> m_scratch;
    std::optional<QApplication> m_application;
};

} // namespace

int main(int argc, char** argv) {
    QtGraphics graphics(argv[0]);
    return cli::run(argc, argv, &graphics);
}
