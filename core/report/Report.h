#pragma once

#include "core/base/OutputFile.h"
#include "core/tables/Table.h"

namespace ts {

/// What a report says, whatever its format. All of its text is plain.
struct Report {
    /// Each is a name and its text.
    using Lines = std::vector<std::pair<std::string, std::string>>;

    struct Picture {
        std::string caption;
        /// In logical pixels, of which the PNG may have several.
        int width = 0;
        /// Empty for a PDF, which draws the picture itself.
        std::string png;
    };
    /// A workbook's chart. The first column of `data` is x, and each other a series.
    struct Chart {
        Table data;
        std::string yLabel;
        bool isLog = false;
    };
    /// A part of the document that can be moved or dropped. What it has is shown in this order.
    struct Section {
        /// No other section has it.
        std::string title;
        /// What the investigation's author has written, or a word on the table.
        std::vector<std::string> paragraphs;
        Lines lines;
        /// Places in the report's pictures.
        std::vector<std::size_t> pictures;
        std::optional<Table> table;
        /// Set if `table` is folded by module: the same tensors, a row each.
        std::optional<Table> unfolded;
    };

    std::string title;
    /// The verdict that every format opens on, with its tone.
    Cell headline;
    /// The rest of the first page. It is never moved or dropped.
    Section summary;
    /// In their usual order.
    std::vector<Section> sections;
    /// Titles of sections, as in a ReportLayout.
    std::vector<std::string> order;
    std::vector<std::string> dropped;
    std::vector<Picture> pictures;

    /// What the command prints and a workbook lists: the findings, and then the inputs and options.
    Lines findings;
    Lines facts;
    /// A workbook's sheets, with every row.
    std::vector<Table> tables;
    std::vector<Chart> charts;

    /// Every section, in the order that is asked for.
    std::vector<const Section*> ordered() const;
    /// Those of them that are not dropped.
    std::vector<const Section*> kept() const;
};

inline constexpr std::string_view factsTitle = "Inputs and options";

enum class ReportFormat { Xlsx, Html, Pdf, Markdown };
/// By the ending of the name. Throws an Error if that is none of theirs.
ReportFormat reportFormatOf(const std::string& path);
/// Whether the name ends in .svg or .pdf.
bool namesVectorFile(std::string_view path);

/// It has every table, and the pictures of the sections that are kept. Commits the file.
void writeReportWorkbook(OutputFile& file, const Report& report, const Control& control = {});

} // namespace ts
