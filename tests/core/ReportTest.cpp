#include "core/json/JsonWriter.h"
#include "core/tables/TextTable.h"
#include "core/tables/Workbook.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"
#include "tests/support/Xlsx.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QProcess>

#include <clocale>

namespace ts::test::report_test {

using Rows = std::vector<std::size_t>;

namespace {

Table tableOf(const std::vector<Cell>& cells) {
    return {.name = "a/b",
            .columns = {{.key = "value", .look = Look::Value, .cell = [cells](std::size_t row) { return cells[row]; }}},
            .rows = allRows(cells.size())};
}

Cell words(const char* text) {
    return std::string(text);
}

} // namespace

class ReportTest : public QObject {
    Q_OBJECT
    Scratch m_folder;

    std::vector<XlsxSheet> written(const std::vector<Cell>& cells, std::size_t rowsInASheet = excelRowLimit) const {
        OutputFile file(OutputGuard().claim(m_folder.path("out.xlsx")));
        writeWorkbook(file, {tableOf(cells)}, {}, rowsInASheet);
        return readXlsx(file.path());
    }

private slots:
    void sortsNanAsWorstAndEmptyLast() {
        Table table = tableOf({2.0, Cell(), notANumber, inf, -1.0});
        sortRows(table.rows, table.columns[0], true);
        QCOMPARE(table.rows, (Rows{2, 3, 0, 4, 1}));
        table.columns[0].lowIsWorse = true;
        sortRows(table.rows, table.columns[0], false);
        QCOMPARE(table.rows, (Rows{2, 4, 0, 3, 1}));
    }

    void sortsLongNamesNaturallyAndKeepsTheOrderOfTies() {
        Table table = tableOf({words("model.layers.10.mlp"), words("model.layers.9.mlp.up"),
                               words("model.layers.9.mlp"), words("model.layers.10.mlp"), words("model.l"), words("")});
        sortRows(table.rows, table.columns[0], false);
        QCOMPARE(table.rows, (Rows{5, 4, 2, 1, 0, 3}));
        sortRows(table.rows, table.columns[0], true);
        QCOMPARE(table.rows, (Rows{0, 3, 1, 2, 4, 5}));
    }

    void writesStrictJson() {
        JsonWriter json;
        json.array(std::vector<Cell>{0.1, notANumber, -inf, Cell(), Index{1} << 62, words("\"\n\xFF")});
        QCOMPARE(QJsonDocument::fromJson(json.finish().c_str()).array(),
                 (QJsonArray{0.1, "nan", "-inf", QJsonValue(), qint64{1} << 62, "\"\n\\xff"}));
    }

    void keepsFormulasOutOfCsv() {
        CHECK_TEXT(csvText(tableOf({words("=1+1"), -1.5, words("a,\"b\"")})), "value\n'=1+1\n-1.5\n\"a,\"\"b\"\"\"\n");
    }

    void writesNumbersAsNumbersAndAllElseAsText() {
        const XlsxSheet sheet = written({Cell(0.375).toned(Tone::Bad), notANumber, -inf, words("=SUM(A1)"),
                                         words("bad\xFF\x01"), Index{1} << 60})
                                    .at(0);
        QCOMPARE(sheet.cells["A2"].number, 0.375);
        CHECK_TEXT(sheet.cells["A2"].fill, "FFC7CE");
        CHECK_TEXT(sheet.cells["A3"].text + sheet.cells["A4"].text, "nan-inf");
        CHECK_TEXT(sheet.cells["A5"].text, "=SUM(A1)");
        QVERIFY(!sheet.cells["A5"].isFormula);
        CHECK_TEXT(sheet.cells["A6"].text, "bad\\xff\\x01");
        CHECK_TEXT(sheet.cells["A7"].text, "1152921504606846976");
        CHECK_TEXT(sheet.frozenAt + " " + sheet.filter, "A2 A1:A7");
    }

    void goesOnInFurtherSheets() {
        const std::vector<XlsxSheet> sheets = written({1.0, 2.0, 3.0, 4.0, 5.0}, 3);
        QCOMPARE(sheets.size(), 3);
        CHECK_TEXT(sheets[2].name, "a_b (3)");
        QCOMPARE(sheets[1].under("value", 3).number, 4.0);
        QCOMPARE(sheets[2].rows, 2);
    }

    void ignoresADecimalComma() {
        QCOMPARE(QProcess::execute("localedef", {"-i", "de_DE", "-f", "ISO-8859-1", asText(m_folder.path("de_DE"))}),
                 0);
        qputenv("LOCPATH", m_folder.path().c_str());
        QVERIFY(std::setlocale(LC_ALL, "de_DE"));
        const auto restore = qScopeGuard([] { std::setlocale(LC_ALL, "C"); });
        CHECK_TEXT(std::localeconv()->decimal_point, ",");
        QCOMPARE(written({0.375}).at(0).cells["A2"].number, 0.375);
        CHECK_TEXT(csvText(tableOf({0.375})), "value\n0.375\n");
    }

    void leavesNothingWhenCancelled() {
        const Scratch folder;
        std::stop_source stop;
        const Control control{stop.get_token(), [&](double) { stop.request_stop(); }};
        const auto write = [&] {
            OutputFile file(OutputGuard().claim(folder.path("out.xlsx")));
            writeWorkbook(file, {tableOf(std::vector<Cell>(3000, 1.0))}, control);
        };
        QVERIFY_THROWS_EXCEPTION(Cancelled, write());
        QVERIFY(folder.names().empty());
    }
};

const Registered<ReportTest> registered;

} // namespace ts::test::report_test

#include "ReportTest.moc"
