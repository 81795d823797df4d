#include "core/tables/Spreadsheet.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/tables/WorkbookCheck.h"
#include "core/text/Unicode.h"

#include <xlsxwriter.h>

#include <algorithm>
#include <clocale>
#include <cmath>
#include <map>
#include <set>

namespace ts {
namespace {

constexpr std::size_t rowPixels = 20;

std::string cellText(std::string_view text) {
    constexpr std::size_t longest = 16'000; // Excel holds 32,767 UTF-16 units
    std::string safe(firstCharacters(printable(text), longest));
    // Excel reads "_x0041_" as "A" unless its underscore is itself escaped.
    for (std::size_t at = safe.find("_x"); at != std::string::npos; at = safe.find("_x", at + 1))
        if (safe.find_first_not_of("0123456789abcdefABCDEF", at + 2) == at + 6 && safe[at + 6] == '_') {
            safe.insert(at + 1, "x005F_");
            at += 6;
        }
    return safe;
}

} // namespace

/// libxlsxwriter prints numbers in the thread's locale, and a decimal comma corrupts the workbook.
class PlainLocale {
public:
    PlainLocale() = default;
    PlainLocale(const PlainLocale&) = delete;
    PlainLocale& operator=(const PlainLocale&) = delete;
    ~PlainLocale() {
        uselocale(m_previous);
        freelocale(m_plain);
    }

private:
    locale_t m_plain = newlocale(LC_ALL_MASK, "C", nullptr);
    locale_t m_previous = uselocale(m_plain);
};

struct Spreadsheet::Book {
    void check(lxw_error status) const {
        if (status != LXW_NO_ERROR)
            fail(lxw_strerror(status));
    }

    [[noreturn]] void fail(const std::string& cause) const {
        throw Error({.file = file.path(),
                     .cause = "cannot write the workbook: " + cause,
                     .remedy = "check the free space there and in the temporary folder, which TMPDIR can move"});
    }

    std::string uniqueName(const std::string& wanted) {
        std::string base = printable(wanted);
        std::ranges::replace_if(
            base, [](char c) { return std::string_view("[]:*?/\\'").find(c) != std::string_view::npos; }, '_');
        for (int number = 1;; ++number) {
            const std::string suffix = number == 1 && !base.empty() ? "" : " (" + std::to_string(number) + ")";
            const std::string name = std::string(firstCharacters(base, 31 - suffix.size())) + suffix;
            if (lowerCase(name) != "history" && names.insert(lowerCase(name)).second)
                return name;
        }
    }

    lxw_format* formatOf(const CellStyle& style) {
        lxw_format*& format = formats[style];
        if (format)
            return format;
        format = workbook_add_format(workbook.get());
        format_set_num_format(format, std::string(style.numberFormat).c_str());
        format_set_align(format, style.align == CellStyle::Align::Left    ? LXW_ALIGN_LEFT
                                 : style.align == CellStyle::Align::Right ? LXW_ALIGN_RIGHT
                                                                          : LXW_ALIGN_CENTER);
        if (style.fill)
            format_set_bg_color(format, *style.fill);
        if (style.textColour)
            format_set_font_color(format, *style.textColour == 0 ? std::uint32_t{LXW_COLOR_BLACK} : *style.textColour);
        if (style.bold)
            format_set_bold(format);
        if (style.border)
            format_set_border(format, LXW_BORDER_THIN);
        if (style.wraps) {
            format_set_text_wrap(format);
            format_set_align(format, LXW_ALIGN_VERTICAL_TOP);
        }
        return format;
    }

    OutputFile& file;
    PlainLocale locale;
    std::unique_ptr<lxw_workbook, void (*)(lxw_workbook*)> workbook{nullptr, lxw_workbook_free};
    lxw_worksheet* sheet = nullptr;
    std::map<CellStyle, lxw_format*> formats;
    std::set<std::string> names;
    std::vector<lxw_worksheet*> sheets;
};

Spreadsheet::Spreadsheet(OutputFile& file) : m_book(new Book{file}) {
    lxw_workbook_options options{};
    options.constant_memory = 1;
    m_book->workbook.reset(workbook_new_opt(file.seekablePath().c_str(), &options));
    m_book->check(m_book->workbook ? LXW_NO_ERROR : LXW_ERROR_MEMORY_MALLOC_FAILED);
}

Spreadsheet::~Spreadsheet() = default;

void Spreadsheet::fixDate() {
    lxw_doc_properties properties{};
    properties.created = 946'684'800; // the start of 2000
    m_book->check(workbook_set_properties(m_book->workbook.get(), &properties));
}

void Spreadsheet::startSheet(const SheetLayout& layout) {
    lxw_worksheet* sheet = m_book->sheet =
        workbook_add_worksheet(m_book->workbook.get(), m_book->uniqueName(layout.name).c_str());
    m_book->check(sheet ? LXW_NO_ERROR : LXW_ERROR_CREATING_TMPFILE);
    for (std::size_t at = 0; at < layout.widths.size(); ++at)
        worksheet_set_column(sheet, at, at, layout.widths[at], nullptr);
    m_book->sheets.push_back(sheet);
    worksheet_set_landscape(sheet);
    if (!layout.hasFilter)
        return worksheet_fit_to_pages(sheet, 1, 0);
    const std::size_t lastHeading = layout.headingRows - 1;
    worksheet_freeze_panes(sheet, layout.headingRows, layout.frozenColumns);
    m_book->check(worksheet_autofilter(sheet, lastHeading, 0, lastHeading + layout.dataRows, layout.widths.size() - 1));
    worksheet_repeat_rows(sheet, 0, lastHeading);
}

void Spreadsheet::write(std::size_t row, std::size_t column, const Cell& cell, const CellStyle& style) {
    if (cell.isEmpty())
        return;
    const std::optional<double> number = cell.number();
    const bool tooLong = std::holds_alternative<Whole>(cell.value) && std::abs(*number) >= 1e15;
    lxw_format* format = m_book->formatOf(style);
    if (number && std::isfinite(*number) && !tooLong)
        m_book->check(worksheet_write_number(m_book->sheet, row, column, *number, format));
    else
        m_book->check(worksheet_write_string(m_book->sheet, row, column, cellText(exactText(cell)).c_str(), format));
}

void Spreadsheet::writeAcross(std::size_t row, std::size_t column, std::size_t count, const std::string& text,
                              const CellStyle& style) {
    if (count == 1)
        return write(row, column, text, style);
    m_book->check(worksheet_merge_range(m_book->sheet, row, column, row, column + count - 1, cellText(text).c_str(),
                                        m_book->formatOf(style)));
}

SheetId Spreadsheet::sheet() const {
    return m_book->sheets.size() - 1;
}

std::size_t Spreadsheet::placePicture(std::size_t row, const std::string& png) {
    constexpr std::size_t heightAt = 22; // its lower two bytes, in the header
    const auto* bytes = reinterpret_cast<const unsigned char*>(png.data());
    m_book->check(worksheet_insert_image_buffer(m_book->sheet, row, 0, bytes, png.size()));
    return (bytes[heightAt] * 256 + bytes[heightAt + 1]) / rowPixels + 1;
}

std::size_t Spreadsheet::placeChart(SheetId sheet, std::size_t row, const ChartLayout& layout) {
    constexpr std::array<lxw_color_t, 6> colours{0x1762B0, 0xAE4F00, 0x1B8A4A, 0x8244C0, 0x0B8793, 0xC2307E};
    const auto label = [](const std::string& text) {
        return (text.starts_with('=') ? " " : "") + cellText(text);
    }; // or it is a formula
    lxw_chart* chart = workbook_add_chart(m_book->workbook.get(), LXW_CHART_SCATTER_STRAIGHT);
    const char* data = m_book->sheet->name;
    for (std::size_t column = 1; column <= layout.series; ++column) {
        lxw_chart_series* series = chart_add_series(chart, nullptr, nullptr);
        chart_series_set_name_range(series, data, 0, column);
        chart_series_set_categories(series, data, 1, 0, layout.points, 0);
        chart_series_set_values(series, data, 1, column, layout.points, column);
        lxw_chart_line line{.color = colours[(column - 1) % colours.size()], .width = 1.25};
        chart_series_set_line(series, &line);
    }
    chart_title_set_name(chart, label(layout.title).c_str());
    chart_axis_set_name(chart->x_axis, label(layout.xLabel).c_str());
    chart_axis_set_name(chart->y_axis, label(layout.yLabel).c_str());
    chart_axis_set_label_position(chart->x_axis, LXW_CHART_AXIS_LABEL_POSITION_LOW);
    if (layout.isLog) {
        chart_axis_set_log_base(chart->y_axis, 10);
        chart_axis_set_num_format(chart->y_axis, "0E+00");
    }
    lxw_chart_options options{.x_scale = 2, .y_scale = 1};
    m_book->check(worksheet_insert_chart_opt(m_book->sheets[sheet], row, 0, chart, &options));
    return 288 / rowPixels + 1;
}

void Spreadsheet::commit(const Control& control) {
    constexpr const char* lostInTemporary = "one of its temporary files could not be written";
    std::vector<std::uint64_t> rowBytes;
    for (const lxw_worksheet* sheet : m_book->sheets) {
        if (std::fflush(sheet->optimize_tmpfile) != 0 || std::ferror(sheet->optimize_tmpfile) != 0)
            m_book->fail(lostInTemporary);
        rowBytes.push_back(::ftello(sheet->optimize_tmpfile));
    }
    m_book->check(workbook_close(m_book->workbook.release()));
    if (!isWholeWorkbook(m_book->file.seekablePath(), rowBytes))
        m_book->fail(lostInTemporary);
    control.check();
    m_book->file.commit();
}

std::vector<std::span<const std::size_t>> sheetsOf(std::span<const std::size_t> rows, std::size_t limit) {
    std::vector<std::span<const std::size_t>> sheets;
    do {
        sheets.push_back(rows.first(std::min(rows.size(), limit)));
        rows = rows.subspan(sheets.back().size());
    } while (!rows.empty());
    return sheets;
}

} // namespace ts
