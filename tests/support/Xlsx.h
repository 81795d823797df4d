#pragma once

#include <QMap>
#include <QStringList>

#include <optional>
#include <string>
#include <vector>

namespace ts::test {

struct XlsxCell {
    /// One of these is set, unless the cell is blank.
    QString text;
    std::optional<double> number;
    bool isFormula = false;
    /// RRGGBB, or empty.
    QString fill;
    bool bold = false;
    QString numberFormat;
};

struct XlsxSheet {
    QString name;
    /// By reference, as in "B3".
    QMap<QString, XlsxCell> cells;
    int rows = 0;
    /// The first cell that scrolls, and the range of the filter.
    QString frozenAt;
    QString filter;
    QStringList merges;

    /// The cell of row `row`, from 1, in the column whose heading in the first row is `heading`.
    XlsxCell under(const QString& heading, int row) const;
};

/// Reads a workbook without the library that wrote it. Throws if its XML or a number in it is malformed.
std::vector<XlsxSheet> readXlsx(const std::string& path);

} // namespace ts::test
