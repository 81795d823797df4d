#include "core/report/Spreadsheet.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <xlsxwriter.h>

#include <algorithm>
#include <clocale>
#include <cmath>
#include <map>
#include <set>

namespace ts {
namespace {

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

struct Spreadsheet::Book {
    void check(lxw_error status) const {
        if (status != LXW_NO_ERROR)
            throw Error({.file = file.path(),
                         .cause = std::string("cannot write the workbook: ") + lxw_strerror(status),
                         .remedy = "check the free space there and in the temporary folder"});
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
        return format;
    }

    OutputFile& file;
    PlainLocale locale;
    std::unique_ptr<lxw_workbook, void (*)(lxw_workbook*)> workbook{nullptr, lxw_workbook_free};
    lxw_worksheet* sheet = nullptr;
    std::map<CellStyle, lxw_format*> formats;
    std::set<std::string> names;
};

Spreadsheet::Spreadsheet(OutputFile& file) : m_book(new Book{file}) {
    lxw_workbook_options options{};
    options.constant_memory = 1;
    m_book->workbook.reset(workbook_new_opt(file.temporaryPath().c_str(), &options));
    m_book->check(m_book->workbook ? LXW_NO_ERROR : LXW_ERROR_MEMORY_MALLOC_FAILED);
}

Spreadsheet::~Spreadsheet() = default;

void Spreadsheet::startSheet(const SheetLayout& layout) {
    lxw_worksheet* sheet = m_book->sheet =
        workbook_add_worksheet(m_book->workbook.get(), m_book->uniqueName(layout.name).c_str());
    m_book->check(sheet ? LXW_NO_ERROR : LXW_ERROR_CREATING_TMPFILE);
    for (std::size_t at = 0; at < layout.widths.size(); ++at)
        worksheet_set_column(sheet, at, at, layout.widths[at], nullptr);
    const std::size_t lastHeading = layout.headingRows - 1;
    worksheet_freeze_panes(sheet, layout.headingRows, layout.frozenColumns);
    m_book->check(worksheet_autofilter(sheet, lastHeading, 0, lastHeading + layout.dataRows, layout.widths.size() - 1));
    worksheet_set_landscape(sheet);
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

void Spreadsheet::commit(const Control& control) {
    m_book->check(workbook_close(m_book->workbook.release()));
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
