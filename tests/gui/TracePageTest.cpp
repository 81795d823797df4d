#include "app/gui/trace/TracePage.h"
#include "app/gui/window/Banner.h"
#include "tests/gui/support/Window.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/TraceText.h"

#include <QSignalSpy>

namespace ts::test::trace_page_test {

using namespace ts::gui;

class TracePageTest : public QObject {
    Q_OBJECT
    static constexpr traces::SliceId firstGemm = 5;
    std::unique_ptr<Window> m_window;

    Timeline& timeline() { return m_window->find<Timeline>("upperTimeline"); }
    Timeline& lower() { return m_window->find<Timeline>("lowerTimeline"); }
    FlameGraph& flame() { return m_window->find<FlameGraph>(); }
    TracePage& page() { return m_window->find<TracePage>(); }
    QString details() { return m_window->find<QTextEdit>("traceDetails").toPlainText(); }
    QRectF frameBox(const std::vector<std::string>& path) { return flame().boxOf(flame().stacks()->frameAt(path)); }
    QString column(std::string_view key) { return m_window->column("traceTotals", key).simplified(); }
    void list(const QString& table) {
        m_window->choose("traceTable", m_window->find<QComboBox>("traceTable").findText(table));
    }
    static QPointF pointAt(const Timeline& within, double micros) {
        return {within.toPixel(micros / 1000, 0).x(), within.area().bottom() - 2.0};
    }
    QPointF pointAt(double micros) { return pointAt(timeline(), micros); }
    void open(const std::string& name, const std::string& text) {
        m_window->drop({m_window->folder().write(name, text)});
    }
    /// Its steps start 5 ms later than the baseline's.
    void openLateTarget(double gemm) {
        std::vector<std::string> events = modelEvents(gemm);
        events.push_back(traceSlice("cpu_op", "warm", -5000, 10));
        open("b.json", traceText(events));
    }
    void goTo(const Json& state) {
        m_window->main().navigator().follow({"", {"trace", state}});
        m_window->settle();
    }

private slots:
    void init() {
        m_window = std::make_unique<Window>();
        open("a.json", traceText(modelEvents(40)));
    }
    void cleanup() { m_window.reset(); }

    void opensOnTheModuleTree() {
        QVERIFY(timeline().isVisible());
        CHECK_TEXT(column("name"), "▾ Net ▸ Linear relu");
        CHECK_CONTAINS(m_window->label("traceHeadline"), "GPU 0 busy 260 µs");
        CHECK_TEXT(m_window->find<TimeBars>().dataText(), "name\ttime_us\nLinear\t240\nNet\t20\n");
    }

    void sortsSiblingsAndOpensBranches() {
        m_window->selectLine("traceTotals", 1);
        m_window->press(Qt::Key_Right);
        m_window->clickHeader("traceTotals", "cuda_time_us");
        m_window->clickHeader("traceTotals", "cuda_time_us");
        CHECK_TEXT(column("name"), "▾ Net relu ▾ Linear gemm");
    }

    void describesAKernelAndFramesItsLaunch() {
        m_window->click(timeline(), timeline().boxOf(firstGemm).center());
        for (const char* part : {"gemm", "cudaLaunchKernel, 300 µs before", "Net_0 / Linear_0", "mm(float16[8, 64])"})
            CHECK_CONTAINS(details(), part);
        m_window->press(Qt::Key_F);
        QVERIFY(timeline().view().contains(30e3) && timeline().view().contains(370e3) &&
                timeline().view().length() < 450e3);
        const double length = timeline().view().length();
        m_window->press(Qt::Key_W);
        QVERIFY(timeline().view().length() < length);
    }

    void followsARangeAndAStep() {
        list("Kernels");
        m_window->drag(timeline(), pointAt(400), pointAt(700), Qt::ShiftModifier);
        CHECK_TEXT(column("cuda_time_us"), "80.0 µs 10.0 µs");
        m_window->choose("traceStep", 2);
        CHECK_TEXT(column("invocations"), "2 1");
        m_window->click("removeScope");
        CHECK_TEXT(column("invocations"), "4 2");
    }

    void highlightsARowAndVisitsMatches() {
        const QPointF relu = timeline().boxOf(12).center();
        const QColor before = colourAt(timeline(), relu);
        m_window->selectLine("traceTotals", 1);
        CHECK_TEXT(m_window->label("traceMatches"), "8 events");
        QVERIFY(colourAt(timeline(), relu) != before);
        m_window->type("traceSearch", "GEMM");
        m_window->press(Qt::Key_F8);
        QCOMPARE(timeline().selected(), firstGemm);
        m_window->press(Qt::Key_F8, Qt::ShiftModifier);
        QCOMPARE(timeline().chart()->extentOf(timeline().selected()).low, 1430e3);
    }

    void foldsNarrowEvents() {
        m_window->press(Qt::Key_W, Qt::ControlModifier);
        std::vector<std::string> events(7, traceSlice("cpu_op", "tiny", 5000, 0));
        events.push_back(traceSlice("cpu_op", "all", 0, 10'000));
        open("b.json", traceText(events));
        const QSignalSpy said(&m_window->session(), &Session::said);
        m_window->hover(timeline(), timeline().boxOf(0).center());
        CHECK_CONTAINS(said.last().first().toString(), "7 events");
    }

    void showsWhatChangedAndExportsIt() {
        open("b.json", traceText(modelEvents(50)));
        list("Kernels");
        CHECK_TEXT(column("delta.cuda_time_us"), "+60.0 µs 0");
        CHECK_TEXT(timeline().title() + ", " + lower().title(), "Baseline: a.json, Target: b.json");
        m_window->type("traceFilter", "gemm");
        m_window->press(Qt::Key_E, Qt::ControlModifier);
        m_window->answer(asText(m_window->folder().path("t.csv")));
        QVERIFY(m_window->folder().read("t.csv").ends_with("delta.cuda_time_us\ngemm,both,4,240,4,300,0,60\n"));
    }

    void scrollsBackUpToAnEvent() {
        std::vector<std::string> events = modelEvents(40);
        for (int depth = 0; depth < 60; ++depth)
            events.push_back(traceSlice("cpu_op", "deep", 500 + depth, 400 - 2 * depth));
        open("b.json", traceText(events));
        lower().scrollBar().setValue(lower().scrollBar().maximum());
        QVERIFY(lower().boxOf(firstGemm).bottom() < lower().area().top());
        m_window->type("traceSearch", "gemm");
        m_window->press(Qt::Key_F8);
        QVERIFY(lower().area().contains(lower().boxOf(firstGemm).center().toPoint()));
    }

    void putsAnArgumentOnOneLine() {
        m_window->press(Qt::Key_W, Qt::ControlModifier);
        open("b.json", traceText({traceSlice("kernel", "gemm", 1, 9, "\"grid\": [\n    564,\r\n\t1,\n    1\n  ]")}));
        m_window->click(timeline(), timeline().boxOf(0).center());
        CHECK_CONTAINS(details(), "\ngrid: [564, 1, 1]");
    }

    void pansAndZoomsTwoTimelinesTogether() {
        QVERIFY(!lower().isVisible());
        openLateTarget(50);
        QVERIFY(lower().isVisible() && lower().pos().y() > timeline().pos().y() &&
                lower().area().left() == timeline().area().left());
        QVERIFY(timeline().view() == lower().view() && timeline().view().length() == 7000e3);
        m_window->click(lower(), lower().area().bottomLeft() + QPoint(200, -2));
        m_window->press(Qt::Key_W);
        m_window->drag(timeline(), timeline().area().center(), timeline().area().center() - QPoint(50, 0));
        QVERIFY(timeline().view() == lower().view() && timeline().view().length() < 7000e3);
        m_window->choose("traceStep", 2);
        QCOMPARE(lower().view().low - timeline().view().low, 5000e3);
        QCOMPARE(qRound(lower().boxOf(13).left()), qRound(timeline().boxOf(13).left()));
    }

    void selectsAnEventsCounterpartAndLinesItUp() {
        openLateTarget(50);
        m_window->click(lower(), lower().boxOf(9).center());
        QCOMPARE(timeline().selected(), 9U);
        CHECK_CONTAINS(details(), "Baseline 80.0 µs, target 100 µs (+25%)");
        m_window->press(Qt::Key_F);
        QVERIFY(timeline().view().length() < 500e3);
        QCOMPARE(qRound(lower().boxOf(9).left()), qRound(timeline().boxOf(9).left()));
        timeline().fit();
        QVERIFY(timeline().view() == lower().view());
        m_window->click(lower(), lower().boxOf(26).center());
        QCOMPARE(timeline().selected(), traces::none);
        CHECK_CONTAINS(details(), "The baseline has no such event");
    }

    void totalsARangeOfTheTimelineThatItIsDrawnIn() {
        openLateTarget(50);
        list("Kernels");
        m_window->drag(lower(), pointAt(lower(), 5200), pointAt(lower(), 5900), Qt::ShiftModifier);
        CHECK_TEXT(column("cuda_time_us"), "150 µs 10.0 µs");
        CHECK_CONTAINS(m_window->label("traceScope"), "of the target alone");
        CHECK_TEXT(page().state()["side"].spelling(), "Target");
        m_window->drag(timeline(), pointAt(200), pointAt(900), Qt::ShiftModifier);
        CHECK_TEXT(column("cuda_time_us"), "120 µs 10.0 µs");
        QVERIFY(!lower().range());
    }

    void restoresTheViewOfOneSideThatAnOlderWorkspaceHolds() {
        openLateTarget(50);
        goTo(Json::parse(R"({"side": "Target", "table": "Kernels", "search": "", "event": 26,
                             "view": [0, 6000000], "range": [5200000, 5900000]})",
                         ""));
        QCOMPARE(lower().selected(), 26U);
        QVERIFY(lower().view() == Interval({0, 6000e3}));
        CHECK_TEXT(column("cuda_time_us"), "150 µs 10.0 µs");
    }

    void restoresItsOwnState() {
        openLateTarget(50);
        const Json start = page().state();
        m_window->click(lower(), lower().boxOf(9).center());
        m_window->press(Qt::Key_F);
        const Json onEvent = page().state();
        m_window->choose("traceClock", 1);
        m_window->click(flame(), frameBox({"ProfilerStep*", "Net"}).center());
        m_window->press(Qt::Key_Return);
        const Json onFrame = page().state();
        for (const Json& state : {onEvent, onFrame, start}) {
            goTo(state);
            QVERIFY(page().state() == state);
        }
    }

    void drawsAPlainFlameGraphOfOneTrace() {
        CHECK_TEXT(flame().title(), "GPU time by call stack: a.json");
        CHECK_TEXT(legendOf(flame()), "module, annotation, operator, kernel");
        QVERIFY(!flame().reach());
        CHECK_CONTAINS(flame().dataText(), "\nProfilerStep* / Net / Linear / aten::mm / gemm\t240\t240\n");
        m_window->choose("traceStep", 1);
        CHECK_TEXT(flame().title(), "GPU time by call stack: a.json, Step 1");
        m_window->choose("traceClock", 1);
        CHECK_CONTAINS(flame().dataText(), "\nProfilerStep* / Net / Linear / aten::mm\t120\t80\n");
    }

    void coloursTheFlameGraphByChange() {
        const auto fillOf = [this](const std::vector<std::string>& path) {
            return colourAt(flame(), frameBox(path).topLeft() + QPointF(1.5, 1.5));
        };
        for (const double gemm : {60, 25}) {
            m_window->restart();
            open("a.json", traceText(modelEvents(40)));
            open("b.json", traceText(modelEvents(gemm)));
            QCOMPARE(flame().reach(), 2.0);
            const QColor changed = fillOf({"ProfilerStep*", "Net", "Linear"});
            const QColor same = fillOf({"ProfilerStep*", "Net", "aten::relu"});
            QVERIFY((gemm > 40 ? changed.red() - changed.blue() : changed.blue() - changed.red()) > 60);
            QVERIFY(std::abs(same.red() - same.blue()) < 12);
        }
    }

    void linksTheFlameGraphWithTheSelection() {
        open("b.json", traceText(modelEvents(50)));
        m_window->click(timeline(), timeline().boxOf(12).center());
        CHECK_TEXT(flame().stacks()->name(flame().selected()), "relu");
        const QPointF linear = frameBox({"ProfilerStep*", "Net", "Linear"}).center();
        m_window->click(flame(), linear);
        CHECK_CONTAINS(details(), "GPU time: 240 µs → 300 µs (+25%)");
        CHECK_TEXT(m_window->label("traceMatches"), "8 → 8 events");
        CHECK_TEXT(page().caption(), "Trace: Linear in Net");
        m_window->press(Qt::Key_Right);
        m_window->press(Qt::Key_Down);
        m_window->press(Qt::Key_F8);
        QVERIFY(timeline().selected() == 12 && lower().selected() == 12);
        const QColor before = colourAt(flame(), linear);
        m_window->type("traceSearch", "relu");
        QVERIFY(colourAt(flame(), linear) != before);
    }

    void findsAKernelOfEitherTrace() {
        std::vector<std::string> events = modelEvents(40);
        events.push_back(traceSlice("kernel", "void flash<64>(Params)", 1800, 30));
        open("b.json", traceText(events));
        m_window->press(Qt::Key_K, Qt::ControlModifier);
        m_window->type("finderText", "flash");
        QTest::keyClick(&m_window->find<QLineEdit>("finderText"), Qt::Key_Return);
        QTRY_COMPARE(lower().selected(), 26U);
        m_window->settle();
        CHECK_TEXT(m_window->label("traceMatches"), "0 → 1 event");
        QCOMPARE(page().find(NameFilter("linear_1"), 9).size(), 1U);
        QCOMPARE(page().find(NameFilter("aten::"), 9).size(), 2U);
    }

    void savesBothTimelinesAsOneFigure() {
        open("b.json", traceText(modelEvents(50)));
        const auto saved = [this](QWidget& plot, const char* name) {
            m_window->main().exporter().askAndSavePlot(plot);
            m_window->answer(asText(m_window->folder().path(name)));
            return asText(m_window->folder().read(name));
        };
        const QString svg = saved(lower(), "t.svg");
        for (const char* part : {"Baseline: a.json", "Target: b.json", "Target GPU busy"})
            CHECK_CONTAINS(svg, part);
        const QString graph = saved(flame(), "f.svg");
        CHECK_CONTAINS(graph, "GPU time by call stack: target against baseline");
        QVERIFY(saved(flame(), "f.pdf").startsWith("%PDF"));
    }

    void showsAsyncSlicesAndSaysWhatIsLeftOut() {
        m_window->press(Qt::Key_W, Qt::ControlModifier);
        const auto half = [](const char* phase, int time) {
            return QString("{'ph': '%1', 'name': 'send', 'id': 1, 'pid': 9, 'tid': 1, 'ts': %2}")
                .arg(phase)
                .arg(time)
                .replace('\'', '"')
                .toStdString();
        };
        open("mixed.json", traceText({traceSlice("cpu_op", "mm", 9e6, 10), traceSlice("kernel", "gemm", 9e6, 20),
                                      traceSlice("kernel", "gemm", 0, 0), half("b", 9'000'000), half("e", 9'000'030),
                                      traceSlice("cuda_profiler_range", "gemm", 9e6, 20, {}, 2)}));
        CHECK_CONTAINS(m_window->label("traceHeadline"), "Duration 30.0 µs");
        CHECK_TEXT(column("name"), "send mm");
        CHECK_CONTAINS(m_window->find<Banner>().text(), "left out 1 untimed event");
        CHECK_CONTAINS(m_window->session().problems().all().back().cause,
                       "1 event of the category cuda_profiler_range");
        QStringList titles;
        for (const Chart::Section& section :
             Chart(m_window->session().sources().all().front().profile->trace, {}).sections)
            titles << section.title;
        CHECK_TEXT(titles.join("; "),
                   "GPU 0, stream 1; Process 9, thread 1; Process 9, thread 1, async; Process 9, thread 2: markers");
    }

    void readsAnotherRankOrPhase() {
        m_window->press(Qt::Key_W, Qt::ControlModifier);
        m_window->folder().write("run/rank0.json", traceText(modelEvents(1)));
        m_window->folder().write("run/rank1.json", traceText(modelEvents(2)));
        m_window->drop({m_window->folder().path("run")});
        m_window->choose("traceRank", 1);
        CHECK_TEXT(column("cuda_time_us"), "32.0 µs 12.0 µs 20.0 µs");
        m_window->press(Qt::Key_W, Qt::ControlModifier);
        open("layerwise.json", layerwiseText());
        CHECK_TEXT(column("name"), "▸ Net");
        QVERIFY(!timeline().isVisible() && flame().isVisible());
        CHECK_CONTAINS(flame().dataText(), "\nNet / gemm\t");
        m_window->choose("tracePhase", 1);
        CHECK_TEXT(column("name"), "");
    }
};

const Registered<TracePageTest> registered;

} // namespace ts::test::trace_page_test

#include "TracePageTest.moc"
