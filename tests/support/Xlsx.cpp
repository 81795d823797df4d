#include "tests/support/Xlsx.h"

#include "core/base/InputFile.h"
#include "core/dumps/ZipArchive.h"

#include <QXmlStreamReader>

#include <stdexcept>

namespace ts::test {
namespace {

/// Calls `visit(name, reader)` at the start of each element of a member, if the archive has it.
template <class Visit> void forEachElement(const ZipArchive& zip, const std::string& member, Visit visit) {
    if (!zip.find(member))
        return;
    const BytesPtr bytes = zip.open(*zip.find(member));
    QXmlStreamReader xml(QByteArray::fromStdString(bytes->read(0, bytes->size())));
    while (!xml.atEnd())
        if (xml.readNext() == QXmlStreamReader::StartElement)
            visit(xml.name().toString(), xml);
    if (xml.hasError())
        throw std::runtime_error(member + ": " + xml.errorString().toStdString());
}

QString attribute(const QXmlStreamReader& xml, const char* name) {
    return xml.attributes().value(name).toString();
}

QList<XlsxCell> readStyles(const ZipArchive& zip) {
    QList<XlsxCell> styles;
    QMap<QString, QString> numberFormats;
    QList<bool> boldFonts;
    QStringList fills;
    bool inCellStyles = false;
    forEachElement(zip, "xl/styles.xml", [&](const QString& name, const QXmlStreamReader& xml) {
        if (name == "numFmt")
            numberFormats[attribute(xml, "numFmtId")] = attribute(xml, "formatCode");
        else if (name == "font")
            boldFonts << false;
        else if (name == "b")
            boldFonts.last() = true;
        else if (name == "fill")
            fills << QString();
        else if (name == "fgColor")
            fills.last() = attribute(xml, "rgb").right(6);
        else if (name == "cellXfs")
            inCellStyles = true;
        else if (name == "xf" && inCellStyles)
            styles << XlsxCell{.fill = fills[attribute(xml, "fillId").toInt()],
                               .bold = boldFonts[attribute(xml, "fontId").toInt()],
                               .numberFormat = numberFormats.value(attribute(xml, "numFmtId"))};
    });
    return styles;
}

void readSheet(const ZipArchive& zip, std::size_t number, const QList<XlsxCell>& styles, const QStringList& strings,
               XlsxSheet& sheet) {
    XlsxCell* cell = nullptr;
    QString type;
    const auto visit = [&](const QString& name, QXmlStreamReader& xml) {
        if (name == "row") {
            sheet.rows = attribute(xml, "r").toInt();
        } else if (name == "c") {
            cell = &(sheet.cells[attribute(xml, "r")] = styles[attribute(xml, "s").toInt()]);
            type = attribute(xml, "t");
        } else if (name == "f") {
            cell->isFormula = true;
        } else if (name == "t") {
            cell->text = xml.readElementText();
        } else if (name == "v" && type == "s") {
            cell->text = strings[xml.readElementText().toInt()];
        } else if (name == "v") {
            bool valid = false;
            if (cell->number = xml.readElementText().toDouble(&valid); !valid || !qIsFinite(*cell->number))
                throw std::runtime_error("a number in the workbook is malformed");
        } else if (name == "pane") {
            sheet.frozenAt = attribute(xml, "topLeftCell");
        } else if (name == "autoFilter") {
            sheet.filter = attribute(xml, "ref");
        } else if (name == "mergeCell") {
            sheet.merges << attribute(xml, "ref");
        }
    };
    forEachElement(zip, "xl/worksheets/sheet" + std::to_string(number) + ".xml", visit);
}

} // namespace

XlsxCell XlsxSheet::under(const QString& heading, int row) const {
    for (const auto& [reference, cell] : cells.asKeyValueRange())
        if (cell.text == heading && reference.endsWith('1') && reference.chopped(1).back().isLetter())
            return cells.value(reference.chopped(1) + QString::number(row));
    throw std::runtime_error("no column " + heading.toStdString());
}

std::vector<XlsxSheet> readXlsx(const std::string& path) {
    ByteReader file(openInputFile(path));
    const ZipArchive zip(file);
    QStringList strings;
    forEachElement(zip, "xl/sharedStrings.xml", [&](const QString& name, QXmlStreamReader& xml) {
        if (name == "t")
            strings << xml.readElementText();
    });
    std::vector<XlsxSheet> sheets;
    forEachElement(zip, "xl/workbook.xml", [&](const QString& name, const QXmlStreamReader& xml) {
        if (name == "sheet")
            sheets.push_back({.name = attribute(xml, "name")});
    });
    const QList<XlsxCell> styles = readStyles(zip);
    for (std::size_t index = 0; index < sheets.size(); ++index)
        readSheet(zip, index + 1, styles, strings, sheets[index]);
    return sheets;
}

} // namespace ts::test
