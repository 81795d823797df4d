#include "core/report/Workbook.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <xlsxwriter.h>

#include <algorithm>
#include <clocale>
#include <cmath>
#include <map>
#include <memory>
#include <set>
#include <span>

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

const char* numberFormat(Look look) {
    switch (look) {
    case Look::Count: return "#,##0";
    case Look::Error: return "0.000E+00";
    case Look::Ratio: return "0.0000000";
    case Look::Level: return "0.0";
    default: return "General";
    }
}

class Writer {
public:
    Writer(const OutputFile& file, const Control& control) : m_path(file.path()), m_control(control) {
        lxw_workbook_options options{};
        options.constant_memory = 1;
        m_book.reset(workbook_new_opt(file.temporaryPath().c_str(), &options));
        check(m_book ? LXW_NO_ERROR : LXW_ERROR_MEMORY_MALLOC_FAILED);
        m_heading = workbook_add_format(m_book.get());
        format_set_bold(m_heading);
        format_set_font_color(m_heading, 0xFFFFFF);
        format_set_bg_color(m_heading, 0x2F4B6E);
    }

    void addSheet(const Table& table, std::span<const std::size_t> rows) {
        lxw_worksheet* sheet = workbook_add_worksheet(m_book.get(), uniqueName(table.name).c_str());
        check(sheet ? LXW_NO_ERROR : LXW_ERROR_CREATING_TMPFILE);
        const auto columns = static_cast<lxw_col_t>(table.columns.size());
        for (lxw_col_t at = 0; at < columns; ++at) {
            worksheet_set_column(sheet, at, at, widthOf(table.columns[at], rows), nullptr);
            check(worksheet_write_string(sheet, 0, at, cellText(table.columns[at].key).c_str(), m_heading));
        }
        worksheet_freeze_panes(sheet, 1, static_cast<lxw_col_t>(table.frozenColumns));
        check(worksheet_autofilter(sheet, 0, 0, static_cast<lxw_row_t>(rows.size()), columns - 1));
        worksheet_set_landscape(sheet);
        worksheet_repeat_rows(sheet, 0, 0);
        for (lxw_row_t line = 0; line < rows.size(); ++line) {
            if (line % 1024 == 0) {
                m_control.check();
                m_control.report(0.5 * line / static_cast<double>(rows.size())); // zipping takes the other half
            }
            for (lxw_col_t at = 0; at < columns; ++at)
                writeCell(sheet, line + 1, at, table.columns[at].cell(rows[line]), table.columns[at].look);
        }
    }

    void close() { check(workbook_close(m_book.release())); }

private:
    void check(lxw_error status) const {
        if (status != LXW_NO_ERROR)
            throw Error({.file = m_path,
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
            if (lowerCase(name) != "history" && m_names.insert(lowerCase(name)).second)
                return name;
        }
    }

    static double widthOf(const Column& column, std::span<const std::size_t> rows) {
        constexpr std::size_t filterButton = 3;
        std::size_t width = std::max<std::size_t>(column.key.size() + filterButton, column.look == Look::Text ? 0 : 11);
        for (std::size_t i = 0; i < rows.size(); i += 1 + rows.size() / 500)
            width = std::max(width, characterCount(displayText(column.cell(rows[i]), column.look)));
        return static_cast<double>(std::min<std::size_t>(width, 90) + 1);
    }

    lxw_format* formatOf(Look look, Tone tone) {
        lxw_format*& format = m_formats[{look, tone}];
        if (format)
            return format;
        format = workbook_add_format(m_book.get());
        format_set_num_format(format, numberFormat(look));
        format_set_align(format, look == Look::Text ? LXW_ALIGN_LEFT : LXW_ALIGN_RIGHT);
        if (tone != Tone::Plain) {
            format_set_bg_color(format, tone == Tone::Bad ? 0xFFC7CE : tone == Tone::Good ? 0xC6EFCE : 0xFFEB9C);
            format_set_font_color(format, tone == Tone::Bad ? 0x9C0006 : tone == Tone::Good ? 0x006100 : 0x7F4F00);
        }
        return format;
    }

    void writeCell(lxw_worksheet* sheet, lxw_row_t row, lxw_col_t column, const Cell& cell, Look look) {
        if (cell.isEmpty())
            return;
        const std::optional<double> number = cell.number();
        const bool tooLong = std::holds_alternative<Whole>(cell.value) && std::abs(*number) >= 1e15;
        if (number && std::isfinite(*number) && !tooLong)
            check(worksheet_write_number(sheet, row, column, *number, formatOf(look, cell.tone)));
        else
            check(worksheet_write_string(sheet, row, column, cellText(exactText(cell)).c_str(),
                                         formatOf(look, cell.tone)));
    }

    std::string m_path;
    const Control& m_control;
    std::unique_ptr<lxw_workbook, void (*)(lxw_workbook*)> m_book{nullptr, lxw_workbook_free};
    lxw_format* m_heading = nullptr;
    std::map<std::pair<Look, Tone>, lxw_format*> m_formats;
    std::set<std::string> m_names;
};

} // namespace

void writeWorkbook(OutputFile& file, const std::vector<Table>& tables, const Control& control,
                   std::size_t rowsInASheet) {
    const PlainLocale locale;
    Writer writer(file, control);
    for (const Table& table : tables) {
        std::span<const std::size_t> rest = table.rows;
        do {
            const std::size_t count = std::min(rest.size(), rowsInASheet - 1);
            writer.addSheet(table, rest.first(count));
            rest = rest.subspan(count);
        } while (!rest.empty());
    }
    writer.close();
    control.check();
    file.commit();
}

} // namespace ts
