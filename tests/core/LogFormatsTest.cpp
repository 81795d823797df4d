#include "core/logs/Analysis.h"
#include "core/logs/LogPath.h"
#include "tests/support/Checks.h"
#include "tests/support/EventFile.h"
#include "tests/support/LogText.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/TrainingLog.h"

#include <fstream>

namespace ts::test::log_formats_test {

using namespace ts::logs;

class LogFormatsTest : public QObject {
    Q_OBJECT
    Scratch m_folder;

    Runs read(const std::string& content, const logs::ReadOptions& options = {}) const {
        return *LogPath(m_folder.write("log", content), {}, options).update();
    }

private slots:
    void aLongFileIsWhatMostOfItsLinesAre() {
        std::string json;
        std::string console;
        for (int step = 0; step < 400'000; ++step) {
            json += R"({"step": )" + std::to_string(step) + R"(, "loss": 0.5})" + "\n";
            console += "a line of text\nand another\n";
        }
        const Runs rows = read(json + R"({"step": 400000, "loss": 0.25, "lr": 1})");
        CHECK_TEXT(rows.runs.at(0).format, "jsonl");
        QVERIFY(rows.warnings.empty() && rows.runs[0].series.at(0)->size() == 400'001);
        QVERIFY(rows.runs[0].series[0]->values.back() == 0.25 && rows.runs[0].series.at(1)->x(0) == 400'000);
        CHECK_TEXT(read(json + console).runs.at(0).format, "text");
    }

    void readsText_data() {
        QTest::addColumn<QString>("format");
        QTest::addColumn<QString>("content");
        QTest::addColumn<QString>("expected");
        const auto add = [](const char* name, const char* format, const char* content, const char* expected) {
            QTest::newRow(name) << format << content << expected;
        };
        add("Python's JSON", "jsonl", R"({"step": 1, "a": {"b": NaN}, "c": "2", "d": true, "e": -Infinity, "f": [1]})",
            "a/b 1:nan; c 1:2; e 1:-inf");
        add("lines that nearly repeat the first", "jsonl",
            R"({"step": 1, "x2": {"a": -1.5e-3}}
               {"step": 2, "x2": {"a": 7}}
               {"step": 3, "x2": {"a": NaN}}
               {"step": 4, "x2": {"b": 4}}
               {"step": 5, "x2": {"a": 5}, "c": 6}
               {"step": 6, "x2": {"a": 6x}}
               {"step": 7, "x2": {"a": 7}}})",
            "x2/a 1:-0.0015 2:7 3:nan 5:5; x2/b 4:4; c 5:6; !line 6");
        add("settings and modes", "jsonl", "{\"seed\": 3}\n{\"Step\": 1, \"split\": \"valid\", \"loss\": 2}",
            "valid/loss 1:2");
        add("a broken line", "jsonl", "{\"step\":1,\"a\":1}\r\n{\"step\":2,\"a\r\n{\"step\":3,\"a\":3}",
            "a 1:1 3:3; !line 2");
        add("steps within epochs, and mmdet's false one", "jsonl",
            R"({"epoch":1,"iter":70,"a":1}
               {"epoch":1,"iter":5,"mode":"val","a":2}
               {"epoch":2,"iter":10,"a":3})",
            "a 70:1 80:3; val/a 70:2");
        add("a trainer's state", "trainer-state", "{\n\"log_history\": [{\"step\": 5, \"loss\": 1}]\n}", "loss 5:1");
        add("sparse cells", "csv", "My run\n\nstep,a,b\n1,2,\nstep,a,b\n2,,\"3\"\n3,1,1\n4,1,1\n",
            "a 1:2 3:1 4:1; b 2:3 3:1 4:1");
        add("a decimal comma", "csv", "step;a\n1;1.234,5\n", "a 1:1234.5");
        add("a row of units", "csv", "step,a,b\n-,s,s\n1,2,3\n", "a 1:2; b 1:3");
        add("one name twice", "csv", "step,a,a\n1,2,3\n", "a 1:2 1:3; !line 1");
        add("a doubtful number", "csv", "step,a,b\n1,\"1,5\",3\n2,４,3\n", "a 1:1.5; b 1:3 2:3; !line 3");
        add("a doubtful step", "csv", "step;a\n1.100;2\n", "a 1100:2; !line 2");
        add("a doubtful date", "csv", "step,timestamp,a\n1,01/02/2024,2\n", "a 1:2; !line 2");
        add("a JSON array", "json", "[\n{\n\"step\": 1,\n\"loss\": NaN\n}\n]", "loss 1:nan");
        add("a broken JSON array", "text", R"([{"step": 1, "loss": 2}, )", "loss 1:2; !line 1");
        add("bars", "text",
            "[node7:3]: iteration 20/ 50 | time per iteration (ms): 7.5 | lm loss: 1.1E+01 | number of nan iterations: "
            "0 |\n",
            "time per iteration (ms) 20:7.5; lm loss 20:11; number of nan iterations 20:0");
        add("validation", "text", "validation loss at iteration 9 | loss value: 3.5 |\n", "val/loss value 9:3.5");
        add("colours and units", "text",
            "2024-01-02 03:04:05 - \x1b[31mstep:  2  \x1b[32mmem: 7.5GiB(9%)  tps:\u00A09,930\n",
            "mem 2:7.5; tps 2:9930");
        add("names after values", "text", "val loss 5.5\nstep 9/100 | loss 4.5 (+nanz)| 170 tok/s\n",
            "val loss 0:5.5; loss 9:4.5; tok/s 9:170");
        add("a dict after a bar", "text", " 5%|# | 7/99 [00:01<00:09]{'loss': '2.5', 'epoch': 1.5}\n", "loss 1.5:2.5");
        add("the epoch on the line before", "text", "Epoch 1/6\n9/9 [==] - 4s 2ms/step - loss: 3.5 - acc: 0.5\n",
            "loss 1:3.5; acc 1:0.5");
        add("a setting", "text", "max iter = 500\nstep 1 loss tensor(2.5, device='cuda:0')\n", "loss 1:2.5");
        add("a half-written number", "text", "step 1 loss 2.125\nstep 2 loss 2.1", "loss 1:2.125; !line 2");
    }
    void readsText() {
        QFETCH(const QString, format);
        QFETCH(const QString, content);
        QFETCH(const QString, expected);
        const Runs runs = read(content.toStdString());
        QCOMPARE(textOf(runs), expected);
        CHECK_TEXT(runs.runs.at(0).format, format);
    }

    void readsUtf16() {
        const std::u16string text = u"\uFEFFstep\tdéjà\r\n1\t2\r\n";
        CHECK_TEXT(textOf(read({reinterpret_cast<const char*>(text.data()), text.size() * 2})), "déjà 1:2");
    }

    void splitsAnExportOfSeveralRuns() {
        const Runs runs = read("Step,a - b - loss,a - b - loss__MIN,c - loss\n1,2,0,3\n");
        CHECK_TEXT(textOf(runs), "loss 1:2; loss 1:3");
        CHECK_TEXT(runs.runs.at(0).label, "a - b");
    }

    void readsByPatterns() {
        CHECK_TEXT(
            textOf(read("#4 L<1.5> step 9 x=1\n", {.patterns = {linePattern(R"(#(?<step>\d+) L<(?P<l>[^>]+))")}})),
            "l 4:1.5");
        CHECK_CONTAINS(errorOf([] { linePattern("(?<step>.)"); }), "no group for a metric");
        CHECK_CONTAINS(errorOf([] { linePattern("(?<a>["); }), "--pattern");
    }

    void readsEventFiles() {
        using namespace events;
        const Runs runs = read(scalar(1, "a", 2) + tensor(1, "b", 3, "scalars") + tensor(1, "c", 4, "text") +
                               scalar(300, "a", 5) + purge(200) + tensor(200, "b", 6, ""));
        CHECK_TEXT(textOf(runs), "a 1:2; b 1:3 200:6");
        QCOMPARE(runs.runs[0].series[1]->stamp(1).time, 1200);
    }

    void losesOnlyTheDamagedRecord() {
        const std::string first = events::scalar(1, "a", 1);
        const std::string whole = first + events::scalar(2, "a", 2) + events::scalar(3, "a", 3);
        const QString warning = "; !byte " + QString::number(first.size());
        for (std::size_t at = first.size(); at < 2 * first.size(); ++at) {
            std::string damaged = whole;
            damaged[at] ^= 1;
            CHECK_TEXT(textOf(read(damaged)), (at < first.size() + 12 ? "a 1:1" : "a 1:1 3:3") + warning);
            CHECK_TEXT(textOf(read(whole.substr(0, at))), "a 1:1" + (at > first.size() ? warning : ""));
        }
    }

    void readsOpenPifPafWithItsEvaluations() {
        m_folder.write("p.epoch002.evalcoco-edge641.stats.json",
                       R"({"stats": [0.5,1,1,1,1,1,1,1,1,1], "count_ops": [2e9, 0]})");
        m_folder.write("p.epoch002.evalcoco-edge100.stats.json", "{}");
        const Runs runs = *LogPath(m_folder.write("p.log", openPifPafLog(2)), {}, {}).update();
        for (const char* part :
             {"train/loss 0.5:4 1:3 1.5:4;", "train/preprocess_percent 0.5:25", "val-epoch/head/cif.c 1:1.5 2:1.5",
              "train-epoch/minutes 1:0 2:3", "eval/AP 2:0.5", "eval/gmacs 2:2"})
            CHECK_CONTAINS(textOf(runs), part);
        QVERIFY(runs.warnings.empty() && !runs.runs[0].find("train/head/caf.c") && !runs.runs[0].find("eval/mparams"));
        const Run longer = read(openPifPafLog(300)).runs.at(0);
        const std::vector<BandBin> band = bandOf(longer, *longer.find("train/loss"));
        QVERIFY(band.size() == 59 && isNear(band[0].mean, 3.5, 1e-15) && band[0].min == 3 && band[0].max == 4);
    }

    void findsTheRunsOfAFolder() {
        m_folder.write("runs/b/events.out.tfevents.2", events::scalar(2, "a", 2));
        m_folder.write("runs/b/events.out.tfevents.1", events::scalar(1, "a", 1));
        m_folder.write("runs/a/deep/x.tfevents", events::scalar(7, "a", 7));
        const Runs runs = *LogPath(m_folder.path("runs"), "L", {}).update();
        CHECK_TEXT(textOf(runs), "a 7:7; a 1:1 2:2");
        CHECK_TEXT(runs.runs[0].label, "L/a/deep");
    }

    void saysWhyThereIsNothing() {
        CHECK_CONTAINS(errorOf([&] { read(""); }), "is empty");
        CHECK_CONTAINS(errorOf([&] { read("hello\n"); }), "--pattern");
        CHECK_CONTAINS(errorOf([&] { read(events::purge(0)); }), "no scalars");
        CHECK_CONTAINS(errorOf([&] { read("{\n\"log_history\": [}"); }), "byte 18");
    }

    void followingEqualsAFreshReadAtEveryByte() {
        const auto outcome = [](LogPath& path) {
            QString text;
            const std::string error = errorOf([&] { text = textOf(*path.update()); });
            return text + asText(error);
        };
        for (const std::string& whole :
             {trainingLog(0, 4, [](int step) { return step; }) + trainingLog(2, 4, [](int) { return 9; }),
              std::string("title\r\nstep,a,note\r\n1,2.5,x\r\n2,3.5,y\r\n3,4.5,é\r\n"),
              std::string("Epoch 1\nloss: 2.25\nEpoch 2\nloss: 1.25\n"),
              std::string("step;a;b\n1;1,234;1\n2;2,5;1\n3;;1\nstep;b\n4;x\n"),
              std::string(
                  "[rank0]: step 1 a=1.5\n[rank0]: step 2 a=2.5\n[rank1]: step 1 a=3.5\nx<1.5>\nx<2.5>\nx<3.5>\n"),
              events::scalar(1, "a", 1) + events::scalar(2, "a", 2) + events::purge(2)}) {
            const std::string path = m_folder.write("growing", "");
            LogPath followed(path, {}, {.following = true});
            for (const char byte : whole) {
                std::ofstream(path, std::ios::app) << byte;
                LogPath fresh(path, {}, {.following = true});
                QCOMPARE(outcome(followed), outcome(fresh));
            }
            QCOMPARE(outcome(followed), textOf(read(whole)));
            m_folder.write("growing", "step 1 z=2\n");
            CHECK_TEXT(outcome(followed), "z 1:2");
        }
    }
};

const Registered<LogFormatsTest> registered;

} // namespace ts::test::log_formats_test

#include "LogFormatsTest.moc"
