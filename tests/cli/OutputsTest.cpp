#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/Program.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"
#include "tests/support/Xlsx.h"

#include <QImage>

#include <set>

namespace ts::test::outputs_test {

using Words = std::vector<std::string>;

class OutputsTest : public QObject {
    Q_OBJECT
    Scratch m_folder;
    const std::string m_awkward = "=cmd|\x1b[2J/\xFF";
    const std::string m_baseline = m_folder.write("a.pt", torchFile({{"ok", tensorOf({8, 8}, counting(64))},
                                                                     {m_awkward, tensorOf({2}, {1, 2})},
                                                                     {"s", tensorOf({2}, {1, 2})}}));
    const std::string m_target = m_folder.write("b.pt", torchFile({{"ok", tensorOf({8, 8}, counting(64))},
                                                                   {m_awkward, tensorOf({2}, {1, 2.375})},
                                                                   {"s", tensorOf({1}, {1})}}));

private slots:
    void inspectsOneTensor() {
        const QJsonValue tensor =
            run({"inspect", m_baseline, "--json", "--tensor", "ok", "--values", "2"}).json().value("tensors")[0];
        QCOMPARE(tensor["mean"].toDouble(), 31.5);
        QCOMPARE(tensor["values"].toArray(), (QJsonArray{0, 1}));
        CHECK_CONTAINS(run({"inspect", m_baseline, "--tensor", "ko"}).err, "'ok'");
    }

    void printsNoEscapeFromAName() {
        const Outcome outcome = run({"compare", m_baseline, m_target});
        CHECK_CONTAINS(outcome.out, "1 passed, 2 failed");
        CHECK_CONTAINS(outcome.out, "First divergence: =cmd|\\x1b[2J/\\xff");
        QVERIFY(!outcome.out.contains('\x1b'));
    }

    void exportsTheTable() {
        QCOMPARE(
            run({"compare", m_baseline, m_target, "--xlsx", m_folder.path("t.xlsx"), "--csv", m_folder.path("t.csv")})
                .status,
            1);
        const std::vector<XlsxSheet> sheets = readXlsx(m_folder.path("t.xlsx"));
        const XlsxSheet& pairs = sheets.at(0);
        QCOMPARE(pairs.rows, 4);
        CHECK_TEXT(pairs.frozenAt, "B2");
        CHECK_TEXT(pairs.under("name", 3).text, "=cmd|\\x1b[2J/\\xff");
        QVERIFY(std::ranges::none_of(pairs.cells, &XlsxCell::isFormula));
        QCOMPARE(pairs.under("max_abs_diff", 3).number, 0.375);
        CHECK_TEXT(pairs.under("sqnr_db", 2).text, "inf");
        CHECK_TEXT(pairs.under("status", 2).fill + " " + pairs.under("status", 3).fill, "C6EFCE FFC7CE");
        CHECK_TEXT(sheets.at(1).cells["B2"].text, m_baseline);
        CHECK_CONTAINS(m_folder.read("t.csv"), "\n'=cmd|\\x1b[2J/\\xff,failed,threshold,");
    }

    void refusesAnOutputThatItMustNotOrCannotWrite() {
        const std::string before = m_folder.read("b.pt");
        for (const std::string& path : {m_target, m_folder.path("absent/t.xlsx")}) {
            const Outcome outcome = run({"compare", m_baseline, m_target, "--xlsx", path});
            QCOMPARE(outcome.status, 2);
            CHECK_CONTAINS(outcome.err, path);
        }
        QVERIFY(m_folder.read("b.pt") == before);
    }

    void drawsAFigureForEachRow() {
        QCOMPARE(run({"compare", m_baseline, m_target, "--per-token", "--png", m_folder.path("figures")}).status, 1);
        QCOMPARE(m_folder.names("figures"), (Words{"0000_ok.png", "0001__cmd_2J_.png", "0002_s.png", "per_token.png"}));
        const QImage whole(asText(m_folder.path("figures/0000_ok.png")));
        QCOMPARE(whole.width(), 1500);
        QCOMPARE(whole.height() / 525, 6);
        QCOMPARE(QImage(asText(m_folder.path("figures/0002_s.png"))).height() / 525, 2);
        // The values rise row by row, so the first map runs down viridis from purple to yellow.
        QVERIFY(qGreen(whole.pixel(400, 190)) < 60 && qGreen(whole.pixel(400, 490)) > 200);
    }

    void drawsEmptyTensors() {
        const auto dumpWith = [this](const std::string& name, const TensorPtr& last) {
            return m_folder.write(
                name, torchFile({{"rows", tensorOf({0, 8}, {})}, {"columns", tensorOf({8, 0}, {})}, {"last", last}}));
        };
        const std::string empty = dumpWith("empty.pt", tensorOf({0, 2}, {}));
        const std::string other = dumpWith("other.pt", tensorOf({1, 2}, {1, 2}));
        QCOMPARE(run({"compare", empty, other, "--per-token", "--png", m_folder.path("empty")}).status, 1);
        QCOMPARE(m_folder.names("empty"),
                 (Words{"0000_rows.png", "0001_columns.png", "0002_last.png", "per_token.png"}));
        QCOMPARE(QImage(asText(m_folder.path("empty/0001_columns.png"))).width(), 1500);
        QCOMPARE(run({"report", empty, other, "-o", m_folder.path("empty.html")}).status, 0);
    }

    void takesAScreenshotOfTheViewThatIsNamed() {
        const auto shotOf = [this](const std::string& view) {
            run({m_baseline, m_target, "--view", view, "--screenshot", m_folder.path("view.png")});
            return m_folder.read("view.png");
        };
        std::set<std::string> shots;
        for (const char* view : {"overview", "maps", "values", "heads", "lines", "steps", "logits"})
            shots.insert(shotOf(view));
        QCOMPARE(shots.size(), 7);
        QCOMPARE(run({m_baseline, "--view", "map"}).status, 2);
    }

    void takesAScreenshotWithNoDisplay() {
        const std::string path = m_folder.path("shot.png");
        const Outcome outcome = run({"--example", "--screenshot", path, "--size", "1400x800", "--theme", "dark"},
                                    {asText("XDG_CACHE_HOME=" + m_folder.path())});
        QCOMPARE(outcome.status, 0);
        CHECK_TEXT(outcome.err, "");
        const QImage shot(asText(path));
        QCOMPARE(shot.size(), QSize(1400, 800));
        QVERIFY(shot.scaled(1, 1, Qt::IgnoreAspectRatio, Qt::SmoothTransformation).pixelColor(0, 0).lightness() < 90);
    }

    void saysWhatToDoWithNoDisplay() {
        const Outcome outcome = run({m_baseline});
        QCOMPARE(outcome.status, 2);
        CHECK_CONTAINS(outcome.err, "--screenshot");
    }

    void namesItsDevices() {
        const QJsonObject devices = run({"devices", "--json", "--threads", "1"}).json();
        QCOMPARE(devices["cpu"]["threads"].toInt(), 1);
        QCOMPARE(run({"inspect", m_baseline, "--device", "cuda"}).status, devices["cuda"]["usable"].toBool() ? 0 : 2);
    }
};

const Registered<OutputsTest> registered;

} // namespace ts::test::outputs_test

#include "OutputsTest.moc"
