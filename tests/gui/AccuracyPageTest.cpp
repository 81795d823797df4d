#include "app/gui/tensorplots/RangePlot.h"
#include "app/gui/window/Banner.h"
#include "tests/gui/support/Window.h"
#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/PrecisionLog.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"
#include "tests/support/Xlsx.h"

#include <QAbstractItemModelTester>
#include <QHeaderView>
#include <QScrollBar>

namespace ts::test::accuracy_page_test {

using namespace ts::gui;

class AccuracyPageTest : public QObject {
    Q_OBJECT
    std::unique_ptr<Window> m_window;

    TableView& table() { return m_window->find<TableView>("accuracyTable"); }
    QString column(std::string_view key) { return m_window->column("accuracyTable", key); }
    std::string write(const std::string& name, const std::string& content) {
        return m_window->folder().write(name, content);
    }

    void openLogs() {
        write("a/worker_gpu.0", logOf({{"add", "x", 9}, {"exp", "y", 7e4}, {"mul_grad", "w", 10, -10}}));
        write(
            "b/worker_gpu.0",
            logOf({{"add", "x", 9}, {.op = "exp", .tensor = "y", .max = 3, .nans = 1}, {"mul_grad", "w", 640, -640}}));
        write("a/worker_gpu.1", logOf({{"sub", "z", 1000}}));
        write("b/worker_gpu.1", logOf({{"sub", "z", 1000}, {"cast", "z", 2}}));
        m_window->drop({m_window->folder().path("a"), m_window->folder().path("b")});
    }

    void openDumps() {
        std::vector<double> values(600, 1);
        values[437] = 7e4;
        const auto dump = [&](DType type) {
            return safetensorsFile({{"a", tensorOf({2}, {1, 1e-9}, type)}, {"b", tensorOf({3, 10, 20}, values, type)}});
        };
        m_window->drop({write("1", dump(DType::F32)), write("2", dump(DType::F16))});
        m_window->press(Qt::Key_3, Qt::ControlModifier);
    }

private slots:
    void init() { m_window = std::make_unique<Window>(); }
    void cleanup() { m_window.reset(); }

    void comesForwardForLogsOnTheFirstNonFiniteRow() {
        new QAbstractItemModelTester(&table().rows(), &table());
        openLogs();
        CHECK_TEXT(m_window->main().currentPage().key(), "accuracy");
        CHECK_TEXT(m_window->main().windowTitle(), "a vs b - Tensorscope");
        CHECK_TEXT(column("op"), "add exp mul_grad sub cast");
        CHECK_CONTAINS(m_window->label("firstNonFinite"), "exp y#0 (NaN in fp16)");
        QCOMPARE(table().currentRow(), 1);
        QVERIFY(!m_window->find<QToolButton>("showHeatmap").isEnabled());
        m_window->press(Qt::Key_1, Qt::ControlModifier);
        CHECK_CONTAINS(m_window->find<QLabel>("lack").text(), "needs their tensor dumps");
    }

    void passesAnHonestBf16RunAndTakesTheWiderAsBaseline() {
        m_window->drop(
            {write("a", Logged{"add", "x", 97, -1, "bf16"}.line()), write("b", Logged{"add", "x", 100}.line())});
        CHECK_TEXT(m_window->label("accuracyRuns"), "b vs a");
        CHECK_TEXT(m_window->find<QToolButton>("abnormal").text(), "Abnormal  0");
        CHECK_TEXT(column("max_min_error"), "3.00%");
        CHECK_TEXT(legendOf(m_window->find<RangePlot>("rangePlot")), "fp32, bf16");
        CHECK_TEXT(table().rows().table().columns[*table().rows().columnOf("fp16_max")].title, "bf16 max");
    }

    void namesAFaultThatLeavesTheMaxAndMinAlone() {
        std::vector<double> values = gaussian(4096, 2);
        const auto dump = [&](DType type) {
            return safetensorsFile(
                {{"a", tensorOf({64, 64}, gaussian(4096, 1), type)}, {"b", tensorOf({64, 64}, values, type)}});
        };
        const std::string sound = write("sound", dump(DType::F32));
        std::ranges::reverse(values);
        m_window->drop({write("broken", dump(DType::BF16)), sound});
        m_window->press(Qt::Key_3, Qt::ControlModifier);
        CHECK_CONTAINS(m_window->label("firstNonFinite"), "First abnormal: b (values differ; error 1");
        QCOMPARE(table().currentRow(), 1);
    }

    void offersItsRowsToTheFinder() {
        openLogs();
        m_window->press(Qt::Key_K, Qt::ControlModifier);
        m_window->answer("mul_gr");
        QCOMPARE(table().currentRow(), 2);
        CHECK_TEXT(m_window->main().currentPage().caption(), "Magnitudes against the range of f16, at mul_grad w#0");
    }

    void sortsByValueWithNanAsWorst() {
        openLogs();
        m_window->clickHeader("accuracyTable", "fp16_max");
        CHECK_TEXT(column("op"), "exp sub mul_grad add cast");
        m_window->clickHeader("accuracyTable", "reasons");
        CHECK_TEXT(column("op"), "exp mul_grad add sub cast");
    }

    void keepsTheNamesInViewAndSortsByThem() {
        openLogs();
        table().horizontalScrollBar()->setValue(9999);
        QVERIFY(table().horizontalScrollBar()->value() > 0);
        auto& frozen = m_window->find<FrozenColumns>();
        QCOMPARE(frozen.width(), table().columnWidth(0) + table().columnWidth(1) + table().columnWidth(2));
        m_window->click(*frozen.horizontalHeader()->viewport(), QPointF(frozen.columnViewportPosition(1) + 9, 5));
        CHECK_TEXT(column("op"), "add cast exp mul_grad sub");
        m_window->click(*frozen.viewport(), QPointF(9, 5));
        QCOMPARE(table().currentRow(), 0);
    }

    void filtersByCountWorkerAndName() {
        openLogs();
        CHECK_TEXT(m_window->find<QToolButton>("abnormal").text(), "Abnormal  2");
        m_window->click("unpaired");
        CHECK_TEXT(column("op"), "cast");
        m_window->click("goToNonFinite");
        QCOMPARE(table().currentIndex().row(), 1);
        m_window->choose("worker", 2);
        m_window->type("accuracyFilter", "s*");
        CHECK_TEXT(column("op"), "sub");
        CHECK_TEXT(m_window->label("accuracyCount"), "1 of 5");
        CHECK_TEXT(m_window->label("firstNonFinite"), "✓ No NaN or infinity");
    }

    void followsTheLossScaleAndFormatAtOnce() {
        openLogs();
        m_window->click("abnormal");
        CHECK_TEXT(m_window->find<QToolButton>("useLikelyScale").text(), "Set the loss scale to 64");
        m_window->click("useLikelyScale");
        CHECK_TEXT(column("op"), "exp");
        CHECK_CONTAINS(m_window->label("safeScale"), "2^12 = 4,096");
        m_window->type("lossScale", "2^13");
        CHECK_CONTAINS(column("reasons"), "✗ scaled too far");
        m_window->type("lossScale", "-1");
        CHECK_CONTAINS(m_window->label("safeScale"), "above 0");
        m_window->choose("format", 2);
        CHECK_TEXT(column("op"), "exp mul_grad sub");
    }

    void plotsWhatOverflowsAndSelectsFromThePlot() {
        openLogs();
        auto& plot = m_window->find<RangePlot>("rangePlot");
        const auto colourPastTheLimit = [&](double row) {
            return colourAt(plot, plot.toPixel(std::log10(65520), row + 0.5) + QPointF(2, -4));
        };
        QCOMPARE(colourPastTheLimit(1), Ink(plot.palette()).bad);
        QVERIFY(colourPastTheLimit(0) != colourPastTheLimit(1));
        m_window->click(plot, plot.toPixel(0, 3.5));
        QCOMPARE(table().currentRow(), 3);
    }

    void exportsTheRowsShownWithASheetForEachWorker() {
        openLogs();
        m_window->click("abnormal");
        m_window->clickHeader("accuracyTable", "fp32_min");
        m_window->click("exportXlsx");
        m_window->answer(asText(m_window->folder().path("review.xlsx")));
        CHECK_CONTAINS(m_window->label("readout"), "2 of 5 rows");
        const std::vector<XlsxSheet> sheets = readXlsx(m_window->folder().path("review.xlsx"));
        CHECK_TEXT(sheets.at(0).cells["A3"].text + " " + sheets[0].cells["A4"].text, "mul_grad exp");
        CHECK_TEXT(sheets.at(1).name, "worker_gpu.1");
    }

    void opensARowOfADumpAtItsOffendingElement() {
        openDumps();
        m_window->click("showHeatmap");
        CHECK_TEXT(m_window->main().currentPage().key(), "compare");
        CHECK_CONTAINS(m_window->label("readout"), "First non-finite:  [2, 1, 17]");
    }

    void forecastsFromTheBaselineAlone() {
        openDumps();
        m_window->choose("accuracyInput", 1);
        CHECK_TEXT(column("overflow") + ", " + column("flush"), "0 1, 1 0");
        m_window->choose("format", 1);
        CHECK_TEXT(column("overflow") + ", " + column("flush"), "0 0, 0 0");
    }

    void arrangesALongTableInTheBackground() {
        std::string log;
        for (int i = 0; i < 30'000; ++i)
            log += Logged{"op", "t" + std::to_string(i), i == 777 ? 5e4 : 1}.line();
        m_window->drop({write("long.log", log)});
        m_window->clickHeader("accuracyTable", "fp32_max");
        m_window->type("accuracyFilter", "t77?");
        QCOMPARE(table().rows().rowCount(), 10);
        QCOMPARE(table().rows().shownRows().front(), 777);
    }

    void reportsDamagedAndMissingRecords() {
        m_window->drop({write("cut.log", logOf({{"a", "x"}}) + "[PRECISION] in [device=")});
        CHECK_CONTAINS(m_window->find<Banner>().text(), "line 2: skipped 1 damaged record");
        m_window->drop({write("worker_cpu", "nothing here\n")});
        CHECK_CONTAINS(m_window->find<Banner>().text(), "FLAGS_check_nan_inf_level=3");
        CHECK_TEXT(column("op"), "a");
    }
};

const Registered<AccuracyPageTest> registered;

} // namespace ts::test::accuracy_page_test

#include "AccuracyPageTest.moc"
