#pragma once

#include "app/gui/shell/Page.h"

#include <QImage>

namespace ts::gui {

/// Writes tables and pictures in the background, and says what came of it.
class Exporter : public QObject {
    Q_OBJECT

public:
    Exporter(Session& session, QWidget* window) : QObject(window), m_session(session), m_window(window) {}

    /// Asks where, and writes the page's rows as they are shown.
    void askAndExport(const Page& page);
    void askAndSave(const QImage& picture);
    /// CSV if the name ends in .csv, otherwise xlsx.
    void exportTo(Export content, const std::string& path);

    void askAndSaveValues(Page& page, Page::Extent extent);
    /// Asks where, and hands the path to `write`.
    void ask(const QString& title, const QString& name, const QStringList& filters,
             const std::function<void(const std::string&)>& write);
    /// In the background; then it says `done`.
    void write(const std::string& path, const QString& done, std::function<void(const Control&)> work);

    /// Runs any step of an export in the background. The window waits for it before it closes.
    void start(const QString& label, std::function<void(const JobContext&)> work);
    bool isWriting() const { return std::ranges::any_of(m_jobs, &LatestJob::isRunning); }

private:
    Session& m_session;
    QWidget* m_window;
    /// One for each write, so that a second does not cancel the first.
    std::vector<std::unique_ptr<LatestJob>> m_jobs;
};

} // namespace ts::gui
