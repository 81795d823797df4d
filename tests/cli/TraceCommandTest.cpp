#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/Program.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/TraceText.h"
#include "tests/support/Xlsx.h"

#include <QImage>

namespace ts::test::trace_command_test {

class TraceCommandTest : public QObject {
    Q_OBJECT
    Scratch m_folder;
    std::string m_fast = m_folder.write("ranks/rank-2.json.gz", gzipped(traceText(modelEvents(5))));
    std::string m_slow =
        m_folder.write("ranks/deep/rank0.json", traceText(modelEvents(8), R"(, "distributedInfo": {"rank": 10})"));

private slots:
    void choosesAmongRanks() {
        m_folder.write("ranks/config.json", "{}");
        const QJsonObject lowest = run({"trace", m_folder.path("ranks"), "--json"}).json();
        CHECK_TEXT(column(lowest["ranks"], "file"), "rank-2.json.gz deep/rank0.json");
        QCOMPARE(lowest["rank"].toInt(), 2);
        const QJsonObject other =
            run({"trace", m_folder.path("ranks"), "--rank", "10", "--table", "kernels", "--json"}).json();
        CHECK_TEXT(column(other["kernels"], "cuda_time_us"), "48 20");
        QVERIFY(!other.contains("ops"));
    }

    void listsWhatThereIsWhenAChoiceIsUnknown() {
        for (const auto& [option, answer] :
             {std::pair("--rank", "there are 2, 10"), {"--step", "there are 1, 2"}, {"--phase", "no phases"}}) {
            const Outcome outcome = run({"trace", m_folder.path("ranks"), option, "7"});
            QCOMPARE(outcome.status, 2);
            CHECK_CONTAINS(outcome.err, answer);
        }
    }

    void printsTheTreeAsVllmDoes() {
        const QStringList lines = run({"trace", m_fast, "--table", "summary"}).out.split('\n');
        CHECK_TEXT(lines[4], QString("|-- gemm").leftJustified(80) +
                                 " |         0.00 |        30.00 |        60.00 |               4");
        CHECK_TEXT(lines[1], QString(lines[4].size(), '='));
    }

    void diffsTwoTraces() {
        const Outcome outcome =
            run({"trace", m_fast, m_slow, "--step", "2", "--json", "--png", m_folder.path("t.png")});
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome.json()["summary"].toArray().first()["delta"]["cuda_time_us"].toDouble(), 9);
        QCOMPARE(QImage(asText(m_folder.path("t.png"))).width(), 1400);
    }

    void exportsNamesAsText() {
        const std::string path = m_folder.write("odd.json", traceText({traceSlice("kernel", "=1+1\x1b[2J", 0, 1.5)}));
        const Outcome outcome =
            run({"trace", path, "--xlsx", m_folder.path("t.xlsx"), "--csv", m_folder.path("t.csv")});
        QVERIFY(outcome.status == 0 && !outcome.out.contains('\x1b'));
        const XlsxSheet kernels = readXlsx(m_folder.path("t.xlsx")).at(1);
        QVERIFY(!kernels.under("name", 2).isFormula && kernels.under("cuda_time_us", 2).number == 1.5);
        QVERIFY(m_folder.read("t.csv").starts_with("name,kind,invocations"));
        QCOMPARE(run({"trace", m_folder.path("ranks"), "--csv", m_slow}).status, 2);
    }
};

const Registered<TraceCommandTest> registered;

} // namespace ts::test::trace_command_test

#include "TraceCommandTest.moc"
