#include "app/gui/window/Reporting.h"

#include "app/gui/plots/Ink.h"
#include "app/gui/window/MainWindow.h"
#include "core/base/Text.h"
#include "core/text/Unicode.h"

#include <QAbstractTextDocumentLayout>
#include <QBuffer>
#include <QCoreApplication>
#include <QFileInfo>
#include <QPdfWriter>
#include <QTextBlock>
#include <QTextCursor>
#include <QTextDocument>

#include <cmath>
#include <filesystem>

namespace ts::gui {
namespace {

std::string extensionOf(const std::string& path) {
    return lowerCase(std::filesystem::path(path).extension().string());
}

std::string forShell(const std::string& word) {
    return word.find_first_of(" !\"#$&'()*;<>?[\\]`{|}~") == std::string::npos
               ? word
               : "'" + QString::fromStdString(word).replace("'", R"('\'')").toStdString() + "'";
}

void addInputs(MainWindow& window, Report& document) {
    const Sources& sources = window.session().sources();
    std::vector<const Source*> ordered;
    ordered.reserve(sources.all().size());
    for (const auto& source : sources.all())
        ordered.push_back(source.get());
    std::ranges::stable_sort(ordered, {}, [&](const Source* source) {
        return sources.roleOf(source) ? static_cast<int>(*sources.roleOf(source)) : 2;
    });
    std::string paths;
    for (const Source* source : ordered) {
        std::uint64_t bytes = 0;
        for (const std::string& file : source->files())
            bytes += QFileInfo(QFile::decodeName(file.c_str())).size();
        const std::optional<Role> role = sources.roleOf(source);
        document.facts.emplace_back(!role                    ? "Input"
                                    : role == Role::Baseline ? "Baseline"
                                                             : "Target",
                                    source->path + " (" +
                                        (source->isOpen()
                                             ? counted(std::ssize(source->files()), "file") + ", " + byteSize(bytes)
                                             : "not read") +
                                        ")" + (source->step ? ", step " + std::to_string(*source->step) : ""));
        paths += " " + forShell(source->path);
    }
    const PairingRecipe& pairing = window.session().pairing();
    for (const auto& [item, text] : {std::pair("Name map", &pairing.map), {"Dims", &pairing.dims}})
        for (const std::string_view line : split(*text, "\n"))
            if (!trimmed(line).empty())
                document.facts.emplace_back(item, line);
    if (pairing.perRank || pairing.concatenatesSteps)
        document.facts.emplace_back("Alignment", std::string(pairing.perRank ? "--per-rank " : "") +
                                                     (pairing.concatenatesSteps ? "--concat-steps" : ""));
    const QString& workspace = window.workspace().path();
    document.facts.emplace_back("Command", "tensorscope report" +
                                               (workspace.isEmpty() ? paths : " " + forShell(workspace.toStdString())) +
                                               " -o report.xlsx");
    document.facts.emplace_back("Version", "Tensorscope " TENSORSCOPE_VERSION);
}

std::shared_ptr<const Report> collect(MainWindow& window, const std::vector<Page*>& pages) {
    const auto document = std::make_shared<Report>();
    document->title = window.sourceNames().toStdString();
    addInputs(window, *document);
    if (const Notes& notes = window.session().notes(); !notes.all().empty())
        document->tables.push_back(notes.table());
    for (Page* page : pages) {
        if (page->lack().isEmpty())
            page->addTo(*document);
        page->setCurrent(page == &window.currentPage());
    }
    for (const Problem& problem : window.session().problems().all())
        document->facts.emplace_back("Warning", problem.text());
    return document;
}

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

std::string pdfOf(const Report& document) {
    QBuffer bytes;
    bytes.open(QIODevice::WriteOnly);
    QPdfWriter pdf(&bytes);
    pdf.setTitle(shown(document.title));
    pdf.setPageLayout({QPageSize(QPageSize::A4), QPageLayout::Landscape, {12, 12, 12, 12}, QPageLayout::Millimeter});
    pdf.setResolution(96);
    QTextDocument text;
    text.setDefaultFont(QFont("sans-serif", 9));
    text.setPageSize(QSizeF(pdf.width(), pdf.height()));
    text.setHtml(QString::fromStdString(reportHtml(document, pdf.width() * 9 / 10)));
    keepHeadingsWithContent(text);
    text.print(&pdf);
    return bytes.data().toStdString();
}

} // namespace

void gatherReport(MainWindow& window, const std::function<void(std::shared_ptr<const Report>)>& deliver) {
    for (Page* page : window.pages()) {
        page->setCurrent(true);
        window.navigator().restore(*page);
    }
    JobBoard& jobs = window.session().jobs();
    jobs.whenIdle(
        &window,
        [&window, &jobs, deliver] {
            for (Page* page : window.pages())
                page->prepareReport();
            jobs.whenIdle(&window, [&window, deliver] { deliver(collect(window, window.pages())); });
        },
        JobBoard::Turn::Last);
}

void requireReportName(const std::string& path) {
    if (std::ranges::count(split(".xlsx .html .pdf .md", " "), extensionOf(path)) == 0)
        throw Error({.file = path,
                     .cause = "its name does not tell the format",
                     .remedy = "end it in .xlsx, .html, .pdf or .md"});
}

void writeReport(const Report& document, const std::string& path, const std::vector<std::string>& inputs,
                 const Control& control) {
    requireReportName(path);
    const std::string extension = extensionOf(path);
    if (extension != ".xlsx")
        return writeWholeFile(path,
                              extension == ".md"    ? reportMarkdown(document)
                              : extension == ".pdf" ? pdfOf(document)
                                                    : reportHtml(document),
                              inputs);
    OutputFile file(path, inputs);
    writeReportWorkbook(file, document, control);
}

} // namespace ts::gui
