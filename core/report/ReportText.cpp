#include "core/report/ReportText.h"

#include "core/report/Excerpt.h"
#include "core/text/Unicode.h"

#include <fmt/format.h>
#include <openssl/evp.h>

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
    std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
    text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                                reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size())));
    return text;
}

const char* classOf(Tone tone) {
    return std::array{"plain", "good", "bad", "doubtful"}[static_cast<std::size_t>(tone)];
}

std::string tableHtml(const Excerpt& table) {
    const auto cell = [&](std::string_view tag, std::size_t column, const Excerpt::Entry& entry) {
        return fmt::format("<{0} class=\"{1}{2}\">{3}</{0}>", tag, classOf(entry.tone),
                           table.isNumeric[column] ? " number" : "", escaped(entry.text));
    };
    std::string html = "<div class=\"rows\"><table><thead><tr>";
    for (std::size_t column = 0; column < table.titles.size(); ++column)
        html += cell("th", column, {table.titles[column]});
    html += "</tr></thead>\n";
    for (const std::vector<Excerpt::Entry>& row : table.rows) {
        html += "<tr>";
        for (std::size_t column = 0; column < row.size(); ++column)
            html += cell("td", column, row[column]);
        html += "</tr>\n";
    }
    return html + "</table></div>\n" +
           (table.footnote.empty() ? "" : "<p class=\"faint\">" + table.footnote + "</p>\n");
}

/// All but its title.
std::string sectionHtml(const Report& report, const Report::Section& section) {
    constexpr std::size_t firstRows = 25;
    constexpr std::size_t mostRows = 100;
    std::string html;
    for (const std::string& paragraph : section.paragraphs)
        html += "<p>" + escaped(paragraph) + "</p>\n";
    for (const auto& [item, text] : section.lines)
        html += "<dl><dt>" + escaped(item) + "</dt><dd>" + escaped(text) + "</dd></dl>\n";
    for (const std::size_t at : section.pictures) {
        const Report::Picture& picture = report.pictures[at];
        html += fmt::format("<figure><figcaption class=\"faint\">{}</figcaption><img alt=\"{}\" width=\"{}\" "
                            "src=\"data:image/png;base64,{}\"></figure>\n",
                            escaped(picture.caption), escaped(section.title), picture.width, base64(picture.png));
    }
    if (section.table)
        html += tableHtml(section.unfolded ? Excerpt::ofFolded(*section.table)
                                           : Excerpt(*section.table, firstRows, mostRows));
    if (section.unfolded)
        html += "<details><summary>Tensor by tensor</summary>\n" + tableHtml({*section.unfolded, firstRows, mostRows}) +
                "</details>\n";
    return html;
}

std::string listMarkdown(const Report::Lines& lines) {
    std::string text;
    for (const auto& [item, value] : lines)
        text += "- **" + item + ":** " + inCode(value) + "\n";
    return text;
}

} // namespace

std::string reportHtml(const Report& report) {
    std::string html = fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{0}</title>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body {{ font: 15px/1.4 sans-serif; color: #1c1f24; background: white; max-width: 840px; margin: 2em auto; padding: 0 1em; }}
h1, h2, p, dd {{ overflow-wrap: anywhere; }} h2 {{ font-size: 1.2em; margin-top: 1.8em; border-bottom: 1px solid #c9ced6; }}
.verdict {{ font-size: 1.2em; font-weight: bold; padding: .7em 1em; border-left: 6px solid; background: #f2f4f7; }}
dl {{ display: flex; margin: .4em 0; }} dt {{ flex: 0 0 10em; font-weight: bold; }} dd {{ margin: 0; }}
figure {{ margin: 1em 0; }} img {{ max-width: 100%; }} .faint {{ color: #565c66; font-size: 13px; }}
.rows {{ overflow-x: auto; }} table {{ font-size: 13px; border-collapse: collapse; min-width: 100%; }}
th, td {{ padding: 3px 6px; text-align: left; white-space: pre; }} .number {{ text-align: right; }}
th {{ background: #2f4b6e; color: white; }} tr:nth-child(even) {{ background: #f2f4f7; }}
.bad {{ color: #b81818; font-weight: bold; }} .good {{ color: #15703c; }} .doubtful {{ color: #7d5500; }}
</style></head>
<body><h1>{0}</h1>
)",
                                   escaped(report.title));
    if (!report.headline.isEmpty())
        html += fmt::format("<p class=\"verdict {}\">{}</p>\n", classOf(report.headline.tone),
                            escaped(exactText(report.headline)));
    html += sectionHtml(report, report.summary);
    for (const Report::Section* section : report.kept())
        html += "<h2>" + escaped(section->title) + "</h2>\n" + sectionHtml(report, *section);
    return html + "</body></html>\n";
}

std::string reportMarkdown(const Report& report) {
    std::string text = "### Tensorscope: " + inCode(report.title) + "\n\n";
    if (!report.headline.isEmpty())
        text += "> **" + inCode(exactText(report.headline)) + "**\n\n";
    text += listMarkdown(report.summary.lines);
    for (const Report::Section* section : report.kept()) {
        if (section->table) // tables are left out, and so is a word on one
            continue;
        if (!section->paragraphs.empty())
            text += "\n**" + inCode(section->title) + "**\n";
        for (const std::string& paragraph : section->paragraphs)
            text += "\n" + inCode(paragraph) + "\n";
        if (section->title == factsTitle)
            text += fmt::format("\n<details><summary>{}</summary>\n\n{}\n</details>\n", factsTitle,
                                listMarkdown(section->lines));
    }
    return text;
}

} // namespace ts
