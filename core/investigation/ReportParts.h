#pragma once

#include "core/report/Report.h"

namespace ts {

/// A line of both the findings and the summary. The first becomes the headline, if there is none.
inline void addFinding(Report& report, const std::string& item, const Cell& finding) {
    report.findings.emplace_back(item, exactText(finding));
    if (report.headline.isEmpty())
        report.headline = finding;
    else
        report.summary.lines.push_back(report.findings.back());
}

inline void addTable(Report& report, Table table) {
    if (!table.rows.empty())
        report.sections.push_back({.title = table.name, .table = table});
    report.tables.push_back(std::move(table));
}

} // namespace ts
