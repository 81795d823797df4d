#include "core/report/Report.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/tables/Workbook.h"

#include <algorithm>

namespace ts {
namespace {

/// Returns the first row that is free.
std::size_t writeSummarySheet(Spreadsheet& book, const Report& report) {
    constexpr std::array<std::uint32_t, 4> toneFills{0xE8EDF4, 0xC6EFCE, 0xFFC7CE, 0xFFEB9C};
    book.startSheet({.name = "Summary", .widths = {24, 150}, .hasFilter = false});
    book.writeAcross(0, 0, 2, report.title, {.fill = 0x2F4B6E, .textColour = 0xFFFFFF, .bold = true});
    std::size_t row = 1;
    if (!report.headline.isEmpty()) {
        const CellStyle style{
            .fill = toneFills[static_cast<std::size_t>(report.headline.tone)], .bold = true, .wraps = true};
        book.write(row, 0, std::string("In short"), style);
        book.write(row++, 1, report.headline, style);
    }
    for (const auto* lines : {&report.findings, &report.facts}) {
        for (const auto& [item, text] : *lines) {
            book.write(row, 0, item, {.bold = true, .wraps = true});
            book.write(row++, 1, text, {.wraps = true});
        }
        ++row;
    }
    return row;
}

void writePictureSheet(Spreadsheet& book, const Report& report) {
    std::vector<const Report::Section*> sections = report.kept();
    sections.insert(sections.begin(), &report.summary);
    std::size_t row = 0;
    for (const Report::Section* section : sections) {
        for (const std::size_t at : section->pictures) {
            if (row == 0)
                book.startSheet({.name = "Pictures", .widths = {170}, .hasFilter = false});
            const Report::Picture& picture = report.pictures[at];
            book.write(row, 0, section->title + (picture.caption.empty() ? "" : ": " + picture.caption),
                       {.bold = true});
            row += 2 + book.placePicture(row + 1, picture.png);
        }
    }
}

} // namespace

std::vector<const Report::Section*> Report::ordered() const {
    std::vector<const Section*> all(sections.size());
    std::ranges::transform(sections, all.begin(), [](const Section& section) { return &section; });
    std::ranges::stable_sort(all, {}, [this](const Section* each) { return std::ranges::find(order, each->title); });
    return all;
}

std::vector<const Report::Section*> Report::kept() const {
    std::vector<const Section*> all = ordered();
    std::erase_if(all, [this](const Section* section) { return std::ranges::count(dropped, section->title) > 0; });
    return all;
}

ReportFormat reportFormatOf(const std::string& path) {
    constexpr std::array<std::string_view, 4> endings{".xlsx", ".html", ".pdf", ".md"};
    const auto* found = std::ranges::find_if(
        endings, [name = lowerCase(path)](std::string_view ending) { return name.ends_with(ending); });
    if (found == endings.end())
        throw Error({.file = path,
                     .cause = "its name does not tell the format",
                     .remedy = "end it in .xlsx, .html, .pdf or .md"});
    return static_cast<ReportFormat>(found - endings.begin());
}

bool namesVectorFile(std::string_view path) {
    const std::string name = lowerCase(path);
    return name.ends_with(".svg") || name.ends_with(".pdf");
}

void writeReportWorkbook(OutputFile& file, const Report& report, const Control& control) {
    Spreadsheet book(file);
    book.fixDate();
    std::size_t row = writeSummarySheet(book, report);
    // A chart refers to its data by the sheet's name, which is known once that is written.
    const SheetId summary = book.sheet();
    for (const Table& table : report.tables)
        addSheets(book, table, control);
    writePictureSheet(book, report);
    for (const Report::Chart& chart : report.charts) {
        addSheets(book, chart.data, control);
        row += 1 + book.placeChart(summary, row,
                                   {chart.data.name, chart.data.columns.front().key, chart.yLabel, chart.isLog,
                                    chart.data.rows.size(), chart.data.columns.size() - 1});
    }
    book.commit(control);
}

} // namespace ts
