#include "app/gui/window/Reporting.h"

#include "app/gui/report/ReportFile.h"
#include "app/gui/window/MainWindow.h"
#include "app/gui/window/ReportPreview.h"
#include "core/investigation/Workspace.h"

#include <future>

namespace ts::gui {
namespace {

/// Has the GUI thread take a step, and waits for it.
void awaitStep(const JobContext& context, std::function<void()> step) {
    const auto task = std::make_shared<std::packaged_task<void()>>(std::move(step));
    std::future<void> done = task->get_future();
    context.post([task] { (*task)(); });
    while (done.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready)
        context.control.check(); // a job that is stopped has no more steps taken
    done.get();
}

void startReport(MainWindow& window, const std::string& path,
                 std::function<ReportDraftPtr(const JobContext&)> drafting) {
    Session& session = window.session();
    const auto work = [&session, path, drafting = std::move(drafting), layout = session.notes().layout(),
                       spared = window.exporter().outputGuard()](const JobContext& context) {
        reportFormatOf(path);
        OutputGuard guard = spared;
        const Destination file = guard.claim(path); // a bad one is refused before the work
        const ReportDraftPtr draft = drafting(context);
        Investigation investigation = draft->investigation;
        investigation.report = layout;
        const Recipe recipe = recipeOf(investigation, draft->sources, draft->workspace, path);
        const std::optional<Destination> workspace = guard.claimIfGiven(recipe.newWorkspace);
        writeReport(reportOf(investigation, draft->sources, draft->results, recipe), draft->illustrations, file,
                    context.control);
        QString said = MainWindow::tr("Exported the report to %1").arg(shown(path));
        if (workspace) {
            writeWholeFile(*workspace, workspaceText(investigation, workspace->path()));
            said += MainWindow::tr(", with the workspace that makes it again");
        }
        context.post([&session, said] { emit session.said(said); });
    };
    window.exporter().start(MainWindow::tr("Making the report"), work);
}

bool hasAnythingToReport(MainWindow& window) {
    if (window.session().sources().all().empty())
        emit window.session().said(MainWindow::tr("There is nothing to report yet"));
    return !window.session().sources().all().empty();
}

} // namespace

std::function<ReportDraftPtr(const JobContext&)> draftingOf(MainWindow& window) {
    ReportDraft start{window.investigation(), window.session().sources().snapshot(), window.workspace().saved()};
    for (const Page* page : window.pages())
        page->share(start.results);
    return [start, backend = window.session().backend()](const JobContext& context) {
        const auto draft = std::make_shared<ReportDraft>(start);
        draft->results = resultsOf(start.investigation, start.sources, backend, context.control, start.results);
        draft->illustrations = {start.investigation, start.sources, draft->results, backend, context.control};
        while (!draft->illustrations.isPainted())
            awaitStep(context, [draft] { draft->illustrations.paintNext(); });
        return draft;
    };
}

void exportReport(MainWindow& window, const std::string& path, const ReportDraftPtr& draft) {
    emit window.session().said(MainWindow::tr("Making the report…"));
    if (draft)
        return startReport(window, path, [draft](const JobContext&) { return draft; });
    window.session().jobs().whenIdle(
        &window, [&window, path] { startReport(window, path, draftingOf(window)); }, JobBoard::Turn::Last);
}

void askWhereToReport(MainWindow& window, const std::function<void(const std::string&)>& write) {
    window.exporter().ask(MainWindow::tr("Export report"), "report.pdf",
                          {MainWindow::tr("PDF (*.pdf)"), MainWindow::tr("Workbook (*.xlsx)"),
                           MainWindow::tr("Web page (*.html)"), MainWindow::tr("Markdown summary (*.md)")},
                          write);
}

void askForReport(MainWindow& window) {
    if (hasAnythingToReport(window))
        askWhereToReport(window, [&window](const std::string& path) { exportReport(window, path); });
}

void previewReport(MainWindow& window) {
    if (hasAnythingToReport(window))
        (new ReportPreview(window))->open();
}

} // namespace ts::gui
