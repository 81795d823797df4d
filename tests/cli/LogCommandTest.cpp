#include "tests/support/Checks.h"
#include "tests/support/Program.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/TrainingLog.h"
#include "tests/support/Xlsx.h"

#include <QImage>
#include <QProcess>

#include <csignal>
#include <fstream>

namespace ts::test::log_command_test {

using Words = std::vector<std::string>;

constexpr const char* oddNames = "step,../\x1b[2Jx,a/b,a_b\n1,1,2,3\n";

class LogCommandTest : public QObject {
    Q_OBJECT
    Scratch m_folder;

    Outcome log(Words options) const {
        options.insert(options.begin(),
                       {"log", m_folder.path("a"), m_folder.path("b"), "--label", "A", "--label", "B"});
        return run(options);
    }

private slots:
    void findsInAFolderTheLogThatTheWindowWould() {
        m_folder.write("run/train.jsonl", trainingLog(0, 3, [](int) { return 1; }));
        CHECK_TEXT(column(run({"log", m_folder.path("run"), "--json"}).json()["runs"], "label"), "train.jsonl");
    }

    void initTestCase() {
        m_folder.write("a", trainingLog(0, 100, [](int) { return 1; }));
        m_folder.write("b", trainingLog(0, 100, [](int step) {
                           return step == 40 ? 9 : step < 70 ? 1 : std::nan("");
                       }));
    }

    void reportsEventsAndDivergence() {
        const QJsonObject result = log({"--json"}).json();
        CHECK_TEXT(column(result["runs"][1]["events"], "kind"), "spike nonfinite");
        CHECK_TEXT(column(result["runs"][1]["events"], "x"), "40 70");
        CHECK_TEXT(column(result["divergence"], "x"), "40 -");
        CHECK_CONTAINS(log({}).out, "spike");
    }

    void reportsDroppedMissingAndZeroOnEverySurface() {
        const std::string path =
            m_folder.write("odd.csv", "step,loss,norm\n1,2.5,1\n2,2.4,1\n3,nan,1\n2,2.4,1\n3,0,1\n4,0,\n5,0,\n");
        const QJsonValue events = run({"log", path, "--json"}).json()["runs"][0]["events"];
        CHECK_TEXT(column(events, "kind"), "restart nonfinite zero restart nonfinite");
        CHECK_TEXT(column(events, "x"), "2 3 3 2 4");
        QVERIFY(events[0]["dropped"] == 2 && events[1]["dropped"] == true && events[1]["missing"] == false);
        QVERIFY(events[2]["length"] == 3 && events[4]["dropped"] == false && events[4]["missing"] == true);

        const QString text = run({"log", path, "--xlsx", m_folder.path("odd.xlsx")}).out;
        for (const char* part : {"dropped nonfinite", "values are missing", "to exactly 0", "2 missing", "stays at 0"})
            CHECK_CONTAINS(text, part);
        CHECK_TEXT(readXlsx(m_folder.path("odd.xlsx")).at(1).under("kind", 4).text, "dropped nonfinite");
    }

    void choosesSeries() {
        CHECK_TEXT(column(log({"--series", "l*s", "--json"}).json()["divergence"], "series"), "loss");
        const Outcome unknown = log({"--series", "acc"});
        QCOMPARE(unknown.status, 2);
        CHECK_CONTAINS(unknown.err, "loss, lr");
    }

    void refusesBadOptions() {
        for (const Words& options : {Words{"--label", "C"}, Words{"--smooth", "1"}, Words{"--follow", "--json"}})
            QCOMPARE(log(options).status, 2);
    }

    void exportsEveryPoint() {
        QCOMPARE(log({"--points", "--xlsx", m_folder.path("p.xlsx"), "--csv", m_folder.path("p.csv")}).status, 0);
        const XlsxSheet sheet = readXlsx(m_folder.path("p.xlsx")).at(0);
        QCOMPARE(sheet.rows, 401);
        QCOMPARE(sheet.under("value", 242).number, 9);
        QCOMPARE(std::ranges::count(m_folder.read("p.csv"), '\n'), 401);
    }

    void keepsNamesHarmless() {
        const std::string path = m_folder.write("odd", oddNames);
        const Outcome outcome = run({"log", path, "--png", m_folder.path("odd.d")});
        QVERIFY(outcome.status == 0 && !outcome.out.contains('\x1b'));
        QCOMPARE(m_folder.names("odd.d").size(), 3);
    }

    void drawsOpenPifPafsFigures() {
        const QJsonObject result =
            run({"log", m_folder.write("p.log", openPifPafLog(300)), "-o", m_folder.path("p-"), "--json"}).json();
        CHECK_TEXT(column(result["plots"], "name"),
                   "time epoch-time lr epoch-loss epoch-heads preprocess train-loss train-heads");
        QVERIFY(!QImage(asText(m_folder.path("p-train-loss.png"))).allGray());
    }

    void followsUntilInterrupted() {
        const std::string path = m_folder.write("live", "step 1 loss 2.5\nstep 2 loss 7");
        QProcess process;
        QString out;
        const auto waitFor = [&](const char* text) {
            while (!out.contains(text) && process.waitForReadyRead(60'000))
                out += process.readAllStandardOutput();
            return out.contains(text);
        };
        process.start(TENSORSCOPE_PROGRAM, {"log", asText(path), "--follow"});
        QVERIFY(waitFor("2.5"));
        std::ofstream(path, std::ios::app) << ".25\nstep 3 loss nan\n";
        QVERIFY(waitFor("7.25") && waitFor("nonfinite"));
        ::kill(static_cast<pid_t>(process.processId()), SIGINT);
        QVERIFY(process.waitForFinished(-1) && process.exitStatus() == QProcess::NormalExit && process.exitCode() == 0);
        CHECK_TEXT(QString(process.readAllStandardError()), "");
    }
};

const Registered<LogCommandTest> registered;

} // namespace ts::test::log_command_test

#include "LogCommandTest.moc"
