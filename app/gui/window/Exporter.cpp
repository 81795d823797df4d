#include "app/gui/window/Exporter.h"

#include "app/gui/plots/Ink.h"
#include "app/gui/window/MainWindow.h"
#include "core/base/Text.h"
#include "core/exchange/TensorFiles.h"
#include "core/report/Report.h"
#include "core/tables/TextTable.h"
#include "core/tables/Workbook.h"

#include <QFileDialog>
#include <QSettings>

namespace ts::gui {

Exporter::Exporter(MainWindow& window) : QObject(&window), m_session(window.session()), m_window(window) {}

void Exporter::ask(const QString& title, const QString& name, const QStringList& filters,
                   const std::function<void(const std::string&)>& write) {
    auto* dialog = new QFileDialog(&m_window, title, QSettings().value("exportFolder").toString());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters(filters);
    dialog->selectFile(name);
    const auto useSuffixOf = [dialog](const QString& filter) {
        dialog->setDefaultSuffix(filter.section("*.", 1).chopped(1));
        dialog->selectFile(QFileInfo(dialog->selectedFiles().value(0)).completeBaseName() + '.' +
                           dialog->defaultSuffix());
    };
    useSuffixOf(filters.front());
    connect(dialog, &QFileDialog::filterSelected, dialog, useSuffixOf);
    connect(dialog, &QFileDialog::fileSelected, this, [write](const QString& file) {
        QSettings().setValue("exportFolder", QFileInfo(file).absolutePath());
        write(QFile::encodeName(file).toStdString());
    });
    dialog->open();
}

void Exporter::askAndExport(const Page& page) {
    if (!page.exportTables())
        return emit m_session.said(tr("There is nothing to export yet"));
    ask(tr("Export the table"), page.key() + ".xlsx", {tr("Workbook (*.xlsx)"), tr("CSV (*.csv)")},
        [this, &page](const std::string& path) {
            if (std::optional<Export> content = page.exportTables())
                exportTo(std::move(*content), path);
        });
}

void Exporter::askAndSave(const QImage& picture) {
    ask(tr("Save the picture"), "tensorscope.png", {tr("PNG (*.png)")}, [this, picture](const std::string& path) {
        write(path, tr("Saved the picture"),
              [picture](const Destination& destination, const Control&) { savePng(picture, destination); });
    });
}

Picture Exporter::pictureOf(QWidget& plot) const {
    QWidget* figure = &plot;
    for (QWidget* holder = &plot; holder; holder = holder->parentWidget())
        figure = holder->property("isFigure").toBool() ? holder : figure;
    const int top = plot.fontMetrics().height() + 10;
    const Sources& sources = m_session.sources();
    const Page& page = m_window.currentPage();
    const QString caption =
        shown(sources.titleOf(sources.kindInUse())) + (page.isAncestorOf(&plot) ? " · " + page.caption() : QString());
    return {figure->size() + QSize(0, top),
            [=](Sheet& sheet) {
                sheet.write({8, 2, figure->width() - 16, top}, caption, &Ink::faint);
                sheet.copy(*figure, {0, top});
            },
            std::max(2.0, plot.devicePixelRatio()), plot.palette()};
}

void Exporter::askAndSavePlot(QWidget& plot) {
    ask(tr("Save the plot"), "plot.png", {tr("PNG (*.png)"), tr("SVG (*.svg)"), tr("PDF (*.pdf)")},
        [this, kept = QPointer(&plot)](const std::string& path) {
            if (!kept)
                return emit m_session.said(tr("That plot is no longer shown, so nothing was saved"));
            const Picture picture = pictureOf(*kept);
            const bool isVector = namesVectorFile(path);
            write(path, tr("Saved the plot"),
                  [image = isVector ? QImage() : picture.image(),
                   bytes = isVector ? vectorFileOf({picture}, path) : ""](const Destination& file, const Control&) {
                      writeWholeFile(file, image.isNull() ? bytes : pngOf(image));
                  });
        });
}

void Exporter::askAndSaveValues(Page& page, Page::Extent extent) {
    const std::optional<NamedTensor> values = page.values(extent);
    if (!values)
        return emit m_session.said(tr("Select a tensor of a dump on the Compare or Rotate page first"));
    const QString what = shown(values->name + " " + toText(values->tensor->shape()));
    ask(tr("Save %1").arg(what), "values.npy",
        {tr("NumPy (*.npy)"), tr("safetensors (*.safetensors)"), tr("HDF5 (*.h5)"), tr("CSV (*.csv)"),
         tr("PyTorch (*.pt)")},
        [this, values, what](const std::string& path) {
            write(path, tr("Saved %1").arg(what), [values](const Destination& destination, const Control& control) {
                writeTensorFile(destination, *values, control);
            });
        });
}

void Exporter::exportTo(Export content, const std::string& path) {
    Index written = 0;
    for (std::size_t table = 0; table < content.tables.size() - content.extraTables; ++table)
        written += std::ssize(content.tables[table].rows);
    const QString done = written == static_cast<Index>(content.totalRows)
                             ? tr("Exported %1").arg(shown(counted(written, "row")))
                             : tr("Exported %1 of %2 rows (the filter leaves out the rest)")
                                   .arg(groupedNumber(written), groupedNumber(static_cast<Index>(content.totalRows)));
    write(path, done, [content = std::move(content)](const Destination& destination, const Control& control) {
        if (lowerCase(destination.path()).ends_with(".csv"))
            return writeWholeFile(destination, csvText(content.tables.front()));
        OutputFile file(destination);
        content.writeWorkbook ? content.writeWorkbook(file, content.tables, control)
                              : writeWorkbook(file, content.tables, control);
    });
}

OutputGuard Exporter::outputGuard() const {
    OutputGuard guard;
    m_session.spareInputsIn(guard);
    if (const std::optional<SavedWorkspace>& workspace = m_window.workspace().saved())
        guard.addInputs({workspace->path});
    return guard;
}

void Exporter::write(const std::string& path, const QString& done,
                     std::function<void(const Destination&, const Control&)> work) {
    start(tr("Exporting"), [this, path, guard = outputGuard(), work = std::move(work),
                            said = tr("%1 to %2").arg(done, shown(path))](const JobContext& context) {
        work(OutputGuard(guard).claim(path), context.control);
        context.post([this, said] { emit m_session.said(said); });
    });
}

void Exporter::start(const QString& label, std::function<void(const JobContext&)> work) {
    std::erase_if(m_jobs, [](const auto& job) { return !job->isRunning(); });
    m_session.problems().set(this, {});
    LatestJob::Handlers handlers = m_session.logging(this);
    handlers.cancelled = [this] { emit m_session.said(tr("The export was cancelled")); };
    m_jobs.push_back(std::make_unique<LatestJob>(m_session.jobs(), handlers));
    m_jobs.back()->start(label, std::move(work));
}

} // namespace ts::gui
