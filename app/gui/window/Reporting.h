#pragma once

#include "app/gui/report/Illustrations.h"
#include "app/gui/shell/Jobs.h"
#include "core/investigation/ReportContent.h"

namespace ts::gui {

class MainWindow;

/// All that the report of an investigation takes, whatever its format and the order of its sections.
struct ReportDraft {
    Investigation investigation;
    SourceList sources;
    std::optional<SavedWorkspace> workspace;
    Results results;
    Illustrations illustrations;
};

using ReportDraftPtr = std::shared_ptr<const ReportDraft>;

/// Takes what the window holds now, and returns the work that makes a draft of it in a job. That has the GUI thread
/// paint one picture for each turn of its event loop.
std::function<ReportDraftPtr(const JobContext&)> draftingOf(MainWindow& window);

/// Makes the report of the window's investigation in the background, as `tensorscope report` does. Without a draft, it
/// first waits for the window's work.
void exportReport(MainWindow& window, const std::string& path, const ReportDraftPtr& draft = {});
/// Asks where to export it, and hands the path to `write`.
void askWhereToReport(MainWindow& window, const std::function<void(const std::string&)>& write);
/// Asks where, and exports it there.
void askForReport(MainWindow& window);
/// Shows its pages, with the means to order, drop and export its sections.
void previewReport(MainWindow& window);

} // namespace ts::gui
