#pragma once

#include "core/base/OutputFile.h"
#include "core/tables/Table.h"

#include <memory>

namespace ts {

/// What a report says, whatever its format. All of its text is plain.
struct Report {
    struct Picture {
        std::string caption;
        std::string png;
    };
    /// The first column of `data` is x, and each other a series.
    struct Chart {
        Table data;
        std::string yLabel;
        bool isLog = false;
        /// For the formats that have no charts of their own.
        std::string png;
    };

    std::string title;
    Cell headline;
    std::vector<Table> foldedTables;
    std::vector<std::string> order;
    std::vector<std::string> dropped;
    /// The findings, which lead the summary; then the inputs and options.
    std::vector<std::pair<std::string, std::string>> findings;
    std::vector<std::pair<std::string, std::string>> facts;
    std::vector<Chart> charts;
    std::vector<Picture> pictures;
    std::vector<Table> tables;
    /// What the tables look at.
    std::vector<std::shared_ptr<const void>> keptAlive;
};

enum class ReportFormat { Xlsx, Html, Pdf, Markdown };
/// By the ending of the name. Throws an Error if that is none of theirs.
ReportFormat reportFormatOf(const std::string& path);

/// Commits the file.
void writeReportWorkbook(OutputFile& file, const Report& report, const Control& control = {});
/// One file with no script and nothing to fetch. Long tables keep their first rows and those that are marked bad.
std::string reportHtml(const Report& report, int pictureWidth = 0);
/// The findings, the notes and the inputs, for a pull request.
std::string reportMarkdown(const Report& report);

inline constexpr std::string_view notesTableName = "Notes";

} // namespace ts
