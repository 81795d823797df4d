#include "app/gui/report/ReportFile.h"

#include "app/gui/report/Pages.h"
#include "core/report/ReportText.h"

namespace ts::gui {
namespace {

/// Those of the sections that are kept.
void encodePictures(Report& report, const std::vector<Recording>& recordings, double scale, const Control& control) {
    std::vector<const Report::Section*> sections = report.kept();
    sections.push_back(&report.summary);
    for (const Report::Section* section : sections) {
        for (const std::size_t picture : section->pictures) {
            control.check();
            report.pictures[picture].png = pngOf(recordings[picture].image(scale));
        }
    }
}

} // namespace

void writeReport(Report report, const Illustrations& illustrations, const Destination& destination,
                 const Control& control) {
    const ReportFormat format = reportFormatOf(destination.path());
    if (format == ReportFormat::Markdown)
        return writeWholeFile(destination, reportMarkdown(report));
    illustrations.addTo(report);
    if (format == ReportFormat::Pdf)
        return writeWholeFile(destination, Pages(report, illustrations.recordings(), control).pdf(control));
    encodePictures(report, illustrations.recordings(), format == ReportFormat::Html ? 2 : 1, control);
    if (format == ReportFormat::Html)
        return writeWholeFile(destination, reportHtml(report));
    OutputFile file(destination);
    writeReportWorkbook(file, report, control);
}

void writePictures(std::vector<Picture> pictures, const Destination& destination) {
    if (!namesVectorFile(destination.path()))
        return savePng(pictures.front().image(), destination);
    if (constexpr QRect place(0, 0, 400, 60); pictures.empty())
        pictures.push_back({place.size(), [place](Sheet& sheet) {
                                sheet.write(place, QObject::tr("There is nothing to draw."), &Ink::text, {},
                                            Qt::AlignHCenter);
                            }});
    writeWholeFile(destination, vectorFileOf(pictures, destination.path()));
}

} // namespace ts::gui
