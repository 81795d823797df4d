#include "core/report/Report.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/tables/Workbook.h"
#include "core/text/Unicode.h"

#include <fmt/format.h>

#include <algorithm>

namespace ts {
namespace {

std::string escaped(std::string_view text) {
    std::string result;
    for (const char c : printable(text))
        result += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '"' ? "&quot;" : std::string(1, c);
    return result;
}

/// As code, where nothing is markup, a link or a mention.
std::string inCode(std::string_view text) {
    std::string fence = "`";
    while (text.find(fence) != std::string_view::npos)
        fence += '`';
    const std::string_view gap = fence.size() > 1 ? " " : "";
    return text.empty() ? "" : fmt::format("{0}{1}{2}{1}{0}", fence, gap, printable(text));
}

std::string base64(std::string_view bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        std::uint32_t group = 0;
        for (std::size_t i = 0; i < 3; ++i)
            group = group << 8U | (at + i < bytes.size() ? static_cast<unsigned char>(bytes[at + i]) : 0U);
        for (std::size_t i = 0; i < 4; ++i)
            text.push_back(at + i <= bytes.size() ? digits[group >> (18 - 6 * i) & 63U] : '=');
    }
    return text;
}

std::string tableHtml(const Table& table) {
    constexpr std::size_t firstRows = 25;
    constexpr std::size_t mostRows = 100;
    std::vector<const Column*> columns;
    for (const Column& column : table.columns)
        if (column.brief &&
            std::ranges::any_of(table.rows, [&](std::size_t row) { return !column.cell(row).isEmpty(); }))
            columns.push_back(&column);
    std::string html = "<h2>" + escaped(table.name) + "</h2>\n<table cellspacing=\"0\" cellpadding=\"3\"><thead><tr>";
    const auto alignOf = [](const Column* column) { return column->look == Look::Text ? "left" : "right"; };
    for (const Column* column : columns)
        html += fmt::format("<th align=\"{}\">{}</th>", alignOf(column), escaped(column->title));
    html += "</tr></thead>\n";
    std::size_t listed = 0;
    const bool isNotes = table.name == notesTableName;
    for (std::size_t line = 0; line < table.rows.size() && (listed < mostRows || isNotes); ++line) {
        const std::size_t row = table.rows[line];
        if (line >= firstRows && !isNotes &&
            std::ranges::none_of(columns, [row](const Column* column) { return column->cell(row).tone == Tone::Bad; }))
            continue;
        html += listed++ % 2 == 0 ? "<tr>" : "<tr bgcolor=\"#f2f4f7\">";
        for (const Column* column : columns) {
            const Cell cell = column->cell(row);
            const std::string text = displayText(cell, column->look);
            html += fmt::format(
                "<td align=\"{}\"{}>{}</td>", alignOf(column), cell.tone == Tone::Bad ? " class=\"bad\"" : "",
                escaped(characterCount(text) > 80 && !isNotes ? std::string(firstCharacters(text, 79)) + "…" : text));
        }
        html += "</tr>\n";
    }
    return html + "</table>\n" +
           (listed < table.rows.size()
                ? fmt::format("<p>{} of {} rows: the first, and those that fail. The xlsx report has all.</p>\n",
                              listed, grouped(std::ssize(table.rows)))
                : "");
}

} // namespace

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

void writeReportWorkbook(OutputFile& file, const Report& report, const Control& control) {
    Spreadsheet book(file);
    book.startSheet({.name = "Summary", .widths = {24, 150}, .hasFilter = false});
    book.writeAcross(0, 0, 2, report.title, {.fill = 0x2F4B6E, .textColour = 0xFFFFFF, .bold = true});
    std::size_t row = 1;
    for (const auto* lines : {&report.findings, &report.facts}) {
        for (const auto& [item, text] : *lines) {
            book.write(row, 0, item, {.bold = true});
            book.write(row++, 1, text, {});
        }
        ++row;
    }
    // A chart refers to its data by the sheet's name, which is known once that is written.
    const SheetId summary = book.sheet();
    for (const Table& table : report.tables)
        addSheets(book, table, control);
    if (!report.pictures.empty())
        book.startSheet({.name = "Pictures", .widths = {170}, .hasFilter = false});
    for (std::size_t line = 0; const Report::Picture& picture : report.pictures) {
        book.write(line, 0, picture.caption, {.bold = true});
        line += 2 + book.placePicture(line + 1, picture.png);
    }
    for (const Report::Chart& chart : report.charts) {
        addSheets(book, chart.data, control);
        row += 1 + book.placeChart(summary, row,
                                   {chart.data.name, chart.data.columns.front().key, chart.yLabel, chart.isLog,
                                    chart.data.rows.size(), chart.data.columns.size() - 1});
    }
    book.commit(control);
}

std::string reportHtml(const Report& report, int pictureWidth) {
    std::string html = fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>{0}</title>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>body {{ font-family: sans-serif; color: #1c1f24; background: white; }} table {{ font-size: small; }} img {{ max-width: 100%; }}
th {{ background: #2f4b6e; color: white; }} .bad {{ color: #c01c1c; font-weight: bold; }}</style></head>
<body><h1>{0}</h1>
)",
                                   escaped(report.title));
    for (const auto& [item, text] : report.findings)
        html += "<p><b>" + escaped(item) + ":</b> " + escaped(text) + "</p>\n";
    html += "<table cellpadding=\"2\">\n";
    for (const auto& [item, text] : report.facts)
        html += "<tr><td><b>" + escaped(item) + "</b></td><td>" + escaped(text) + "</td></tr>\n";
    html += "</table>\n";
    const auto addPicture = [&](const std::string& caption, const std::string& png) {
        html += fmt::format("<h3>{0}</h3>\n<p><img alt=\"{0}\"{1} src=\"data:image/png;base64,{2}\"></p>\n",
                            escaped(caption), pictureWidth > 0 ? fmt::format(" width=\"{}\"", pictureWidth) : "",
                            base64(png));
    };
    for (const Report::Chart& chart : report.charts)
        addPicture(chart.data.name, chart.png);
    for (const Report::Picture& picture : report.pictures)
        addPicture(picture.caption, picture.png);
    for (const Table& table : report.tables)
        html += table.rows.empty() ? "" : tableHtml(table);
    return html + "</body></html>\n";
}

std::string reportMarkdown(const Report& report) {
    std::string text = "### Tensorscope: " + inCode(report.title) + "\n\n";
    const auto list = [&text](const auto& lines) {
        for (const auto& [item, value] : lines)
            text += "- **" + item + ":** " + inCode(value) + "\n";
    };
    list(report.findings);
    if (const auto notes = std::ranges::find(report.tables, notesTableName, &Table::name);
        notes != report.tables.end()) {
        text += "\n**Notes**\n\n";
        for (const std::size_t row : notes->rows) {
            text += "-";
            for (const Column& column : notes->columns)
                text += column.cell(row).isEmpty() ? "" : " " + inCode(exactText(column.cell(row)));
            text += "\n";
        }
    }
    text += "\n<details><summary>Inputs and options</summary>\n\n";
    list(report.facts);
    return text + "\n</details>\n";
}

} // namespace ts
