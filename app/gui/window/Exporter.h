#pragma once

#include "app/gui/plots/Picture.h"
#include "app/gui/shell/Page.h"

#include <QImage>

namespace ts::gui {

class MainWindow;

/// Writes tables and pictures in the background, and says what came of it.
class Exporter : public QObject {
    Q_OBJECT

public:
    explicit Exporter(MainWindow& window);

    /// Asks where, and writes the page's rows as they are shown.
    void askAndExport(const Page& page);
    void askAndSave(const QImage& picture);
    /// A plot as it is shown, with those that it needs to be read, under a line that says what it is. It looks at the
    /// widgets, so it must be painted at once.
    Picture pictureOf(QWidget& plot) const;
    /// As PNG, SVG or PDF.
    void askAndSavePlot(QWidget& plot);
    /// CSV if the name ends in .csv, otherwise xlsx.
    void exportTo(Export content, const std::string& path);

    void askAndSaveValues(Page& page, Page::Extent extent);
    /// Asks where, and hands the path to `write`.
    void ask(const QString& title, const QString& name, const QStringList& filters,
             const std::function<void(const std::string&)>& write);
    /// It spares all that the window has open. It may be used on any thread.
    OutputGuard outputGuard() const;
    /// Claims the path and writes it in the background; then it says `done`.
    void write(const std::string& path, const QString& done,
               std::function<void(const Destination&, const Control&)> work);

    /// Runs any step of an export in the background. The window waits for it before it closes.
    void start(const QString& label, std::function<void(const JobContext&)> work);
    bool isWriting() const { return std::ranges::any_of(m_jobs, &LatestJob::isRunning); }

private:
    Session& m_session;
    MainWindow& m_window;
    /// One for each write, so that a second does not cancel the first.
    std::vector<std::unique_ptr<LatestJob>> m_jobs;
};

} // namespace ts::gui
