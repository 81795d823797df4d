#include "core/accuracy/AccuracyOutput.h"
#include "core/accuracy/DumpRecords.h"
#include "core/accuracy/PrecisionLogs.h"
#include "core/cpu/CpuBackend.h"
#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/PrecisionLog.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"
#include "tests/support/Xlsx.h"

namespace ts::test::accuracy_workbook_test {

namespace {

/// Text in quotes and numbers bare, each with the fill after a colon.
QString rowText(const XlsxSheet& sheet, int row, char from, char to) {
    QStringList parts;
    for (char column = from; column <= to; ++column) {
        const XlsxCell cell = sheet.cells.value(column + QString::number(row));
        parts << (cell.number ? QString::number(*cell.number) : "'" + cell.text + "'") +
                     (cell.fill.isEmpty() ? "" : ":" + cell.fill);
    }
    return parts.join(' ');
}

} // namespace

class AccuracyWorkbookTest : public QObject {
    Q_OBJECT
    Scratch m_folder;

    RunRecordsPtr logged(const std::string& name, std::initializer_list<Logged> records) const {
        const std::string path = m_folder.write(name, logOf(records));
        return readPrecisionLogs(path, {path});
    }

    std::vector<XlsxSheet> written(const LineupPtr& lineup, std::size_t rowsInASheet = excelRowLimit) const {
        const auto accuracy = std::make_shared<Accuracy>(lineup, AccuracySettings{.lossScale = 128});
        accuracy->addForecasts(*cpuBackend());
        OutputFile file(OutputGuard().claim(m_folder.path("table.xlsx")));
        writeAccuracyWorkbook(file, accuracy, accuracy->listedRows(false), {}, rowsInASheet);
        return readXlsx(file.path());
    }

private slots:
    void hasPaddlesColumnsAndColours() {
        const XlsxSheet sheet =
            written(lineUp(logged("worker[0]", {{"mul_grad", "=w", 600, -1}, {"add", "y", 2e-6, 0}}),
                           logged("other", {{"mul_grad", "=w", inf, -128, "fp16", 100, 4, 2},
                                            {"add", "y", 1e-6, 0},
                                            {"cast", "z"}})))
                .at(0);
        CHECK_TEXT(sheet.name, "worker_0_");
        CHECK_TEXT(sheet.frozenAt + " " + sheet.filter + " " + sheet.merges.join(' '), "C3 A2:T5 E1:I1 J1:P1 Q1:S1");
        CHECK_TEXT(rowText(sheet, 1, 'J', 'J') + rowText(sheet, 2, 'T', 'T'),
                   "'fp16 (scale=128)':6495ED'reasons':6495ED");
        CHECK_TEXT(rowText(sheet, 3, 'A', 'I'), "'mul_grad' '=w#0':F5F5F5 100 1:FF0000 'f32' 600 -1 299.5 0");
        CHECK_TEXT(rowText(sheet, 3, 'J', 'T'), "'f16':FFFF00 'inf':FF0000 -128 'inf':FF0000 4 2:FF0000 0 'inf':FF6600 "
                                                "128 'inf':FF6600 'scaled_out_of_range, fp16_inf, fp16_out_of_range'");
        CHECK_TEXT(rowText(sheet, 4, 'Q', 'T'), "0.5:FF6600 1 0.5:FF6600 ''");
        CHECK_TEXT(rowText(sheet, 5, 'B', 'F'), "'z#0' 100 0 '--' '--'");
        CHECK_TEXT(sheet.cells["F4"].numberFormat + " " + sheet.cells["G4"].numberFormat, "0.000000E+00 0.000000");
        for (const XlsxCell& cell : sheet.cells)
            QVERIFY(!cell.isFormula && cell.bold == !cell.fill.isEmpty());
    }

    void addsTheForecastOfADump() {
        const DumpPtr dump = openDump(m_folder.write("w.grad.npy", npyFile(*tensorOf({3}, {1024, -1, 0x1p-40}))));
        const XlsxSheet sheet = written(lineUp(recordsOfDump(dump, {}, *cpuBackend()), nullptr)).at(0);
        CHECK_TEXT(sheet.cells["J1"].text + ", " + sheet.cells["L1"].text, "fp32 (scale=128), as f16");
        CHECK_TEXT(rowText(sheet, 3, 'A', 'B'), "'--' 'w.grad'");
        CHECK_TEXT(rowText(sheet, 3, 'J', 'P'), "131072:FF0000 -128 1:FF0000 1 0 5 'scaled_out_of_range, underflow'");
    }

    void goesOnInAFurtherSheet() {
        const std::string name(40, 'w');
        const std::vector<XlsxSheet> sheets =
            written(lineUp(logged(name, {{"a", "x"}, {"b", "x"}, {"c", "x"}}), nullptr), 4);
        CHECK_TEXT(sheets.at(1).name, name.substr(0, 27) + " (2)");
        CHECK_TEXT(sheets[1].cells["A2"].text + " " + sheets[1].cells["A3"].text, "op_type c");
    }
};

const Registered<AccuracyWorkbookTest> registered;

} // namespace ts::test::accuracy_workbook_test

#include "AccuracyWorkbookTest.moc"
