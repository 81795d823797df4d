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

    Timeline& timeline() { return m_window->find<Timeline>(); }
    QString column(std::string_view key) { return m_window->column("traceTotals", key).simplified(); }
    void list(const QString& table) {
        m_window->choose("traceTable", m_window->find<QComboBox>("traceTable").findText(table));
    }
    QPointF pointAt(double micros) { return timeline().toPixel(micros / 1000, 0.1); }
    void open(const std::string& name, const std::string& text) {
        m_window->drop({m_window->folder().write(name, text)});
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
        const QString details = m_window->find<QPlainTextEdit>("traceDetails").toPlainText();
        for (const char* part : {"gemm", "cudaLaunchKernel, 300 µs before", "Net_0 / Linear_0", "mm(float16[8, 64])"})
            CHECK_CONTAINS(details, part);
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
        m_window->choose("traceSide", 1);
        CHECK_TEXT(timeline().title(), "b.json");
        m_window->type("traceFilter", "gemm");
        m_window->press(Qt::Key_E, Qt::ControlModifier);
        m_window->answer(asText(m_window->folder().path("t.csv")));
        QVERIFY(m_window->folder().read("t.csv").ends_with("delta.cuda_time_us\ngemm,both,4,240,4,300,0,60\n"));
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
        m_window->choose("tracePhase", 1);
        CHECK_TEXT(column("name"), "");
    }
};

const Registered<TracePageTest> registered;

} // namespace ts::test::trace_page_test

#include "TracePageTest.moc"
