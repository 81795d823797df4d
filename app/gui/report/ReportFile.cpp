#include "app/gui/report/ReportFile.h"

#include "app/gui/plots/Ink.h"
#include "core/text/Unicode.h"

#include <QAbstractTextDocumentLayout>
#include <QBuffer>
#include <QPdfWriter>
#include <QTextBlock>
#include <QTextCursor>
#include <QTextDocument>

namespace ts::gui {
namespace {

/// Qt's layout would leave a heading at the foot of a page, below a picture or table that is not its own.
void keepHeadingsWithContent(QTextDocument& text) {
    constexpr double leastBelow = 70; // a table's header and first rows
    const double page = text.pageSize().height();
    for (QTextBlock block = text.begin(); block.isValid(); block = block.next()) {
        if (block.blockFormat().headingLevel() < 2)
            continue;
        const QRectF heading = text.documentLayout()->blockBoundingRect(block);
        const double end =
            std::max(heading.bottom() + leastBelow, text.documentLayout()->blockBoundingRect(block.next()).bottom());
        if (std::floor(heading.top() / page) == std::floor(end / page))
            continue;
        QTextBlockFormat format;
        format.setPageBreakPolicy(QTextFormat::PageBreak_AlwaysBefore);
        QTextCursor(block).mergeBlockFormat(format);
        text.markContentsDirty(0, text.characterCount()); // laid out in part, the later headings are lost
    }
}

std::string pdfOf(const Report& report) {
    QBuffer bytes;
    bytes.open(QIODevice::WriteOnly);
    QPdfWriter pdf(&bytes);
    pdf.setTitle(shown(report.title));
    pdf.setPageLayout({QPageSize(QPageSize::A4), QPageLayout::Landscape, {12, 12, 12, 12}, QPageLayout::Millimeter});
    pdf.setResolution(96);
    QTextDocument text;
    text.setDefaultFont(QFont("sans-serif", 9));
    text.setPageSize(QSizeF(pdf.width(), pdf.height()));
    text.setHtml(QString::fromStdString(reportHtml(report, pdf.width() * 9 / 10)));
    keepHeadingsWithContent(text);
    text.print(&pdf);
    return bytes.data().toStdString();
}

} // namespace

void writeReport(const Report& report, const Destination& destination, const Control& control) {
    switch (reportFormatOf(destination.path())) {
    case ReportFormat::Html: return writeWholeFile(destination, reportHtml(report));
    case ReportFormat::Pdf: return writeWholeFile(destination, pdfOf(report));
    case ReportFormat::Markdown: return writeWholeFile(destination, reportMarkdown(report));
    case ReportFormat::Xlsx: break;
    }
    OutputFile file(destination);
    writeReportWorkbook(file, report, control);
}

} // namespace ts::gui
