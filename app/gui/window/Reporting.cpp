#include "app/gui/window/Reporting.h"

#include "app/gui/report/Illustrations.h"
#include "app/gui/report/ReportFile.h"
#include "app/gui/window/MainWindow.h"

namespace ts::gui {
namespace {

void startReport(MainWindow& window, const std::string& path) {
    Session& session = window.session();
    Results known;
    for (const Page* page : window.pages())
        page->share(known);
    const auto work = [&window, path, known, investigation = window.investigation(),
                       sources = session.sources().snapshot(), workspace = window.workspace().saved(),
                       backend = session.backend(),
                       guard = window.exporter().outputGuard()](const JobContext& context) {
        reportFormatOf(path);
        OutputGuard(guard).claim(path); // a bad one is refused before the work
        const Results results = resultsOf(investigation, sources, backend, context.control, known);
        const auto report = std::make_shared<Report>(reportOf(investigation, sources, results, workspace, path));
        const auto pictures = std::make_shared<const Illustrations>(investigation, results, backend, context.control);
        context.post([&window, path, report, pictures] {
            pictures->addTo(*report);
            window.exporter().write(
                path, MainWindow::tr("Exported the report"),
                [report](const Destination& file, const Control& control) { writeReport(*report, file, control); });
        });
    };
    window.exporter().start(MainWindow::tr("Gathering the report"), work);
}

} // namespace

void exportReport(MainWindow& window, const std::string& path) {
    emit window.session().said(MainWindow::tr("Gathering the report…"));
    window.session().jobs().whenIdle(&window, [&window, path] { startReport(window, path); }, JobBoard::Turn::Last);
}

void askForReport(MainWindow& window) {
    if (window.session().sources().all().empty())
        return emit window.session().said(MainWindow::tr("There is nothing to report yet"));
    window.exporter().ask(MainWindow::tr("Export report"), "report.pdf",
                          {MainWindow::tr("PDF (*.pdf)"), MainWindow::tr("Workbook (*.xlsx)"),
                           MainWindow::tr("Web page (*.html)"), MainWindow::tr("Markdown summary (*.md)")},
                          [&window](const std::string& path) { exportReport(window, path); });
}

void previewReport(MainWindow& window) {
    askForReport(window);
}

} // namespace ts::gui
