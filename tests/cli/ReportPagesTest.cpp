// What the reader of a report finds where, and the figures of --png as SVG and PDF.
#include "tests/support/Checks.h"
#include "tests/support/LayeredModel.h"
#include "tests/support/Pdf.h"
#include "tests/support/Program.h"
#include "tests/support/Registered.h"
#include "tests/support/SmallRun.h"
#include "tests/support/Xlsx.h"

#include <QRegularExpression>
#include <QXmlStreamReader>

namespace ts::test::report_pages_test {

class ReportPagesTest : public QObject {
    Q_OBJECT
    Scratch m_folder;
    std::string m_sound = LayeredModel::write(m_folder, "f32", false);
    std::string m_port = LayeredModel::write(m_folder, "port", true);
    std::string m_a = writeSmallRun(m_folder, "a", 0);
    std::string m_b = writeSmallRun(m_folder, "b", 5);

    /// Returns its path.
    std::string report(std::vector<std::string> words, const std::string& name = "r.pdf") const {
        words.insert(words.begin(), {"report", "-o", m_folder.path(name)});
        if (const Outcome outcome = run(words); outcome.status != 0)
            throw std::runtime_error(outcome.err.toStdString());
        return m_folder.path(name);
    }

    /// A workspace of the two models, with these further members.
    std::string workspace(const std::string& members) const {
        return m_folder.write("w.tensorscope",
                              R"({"tensorscope_workspace": 1, "sources": [ )"
                              R"({"path": "f32", "role": "baseline"}, {"path": "port", "role": "target"}], )" +
                                  members + "}");
    }

    static bool comeInOrder(const QString& text, const QStringList& parts) {
        qsizetype at = 0;
        return std::ranges::all_of(parts, [&](const QString& part) { return (at = text.indexOf(part, at)) >= 0; });
    }

    /// Whether many pixels are about the blue of a baseline's line.
    static bool hasBlueLine(const QImage& image) {
        int count = 0;
        for (int y = image.height() / 5; y < image.height(); ++y)
            for (int x = 0; x < image.width(); ++x)
                count += qRed(image.pixel(x, y)) < 90 && qBlue(image.pixel(x, y)) > 160 ? 1 : 0;
        return count > 500;
    }

private slots:
    void theFirstPageIsEnough() {
        const std::string path = report({m_sound, m_port});
        const QStringList pages = pdfPages(path);
        QVERIFY2(comeInOrder(pages.at(0), {"f32 vs port", "The error enters at model.layers.3.self_attn.q_proj",
                                           "Heads 1 and 2 are swapped", asText("Baseline " + m_sound),
                                           asText("Target " + m_port), "Origin", "Evidence", "What to check",
                                           "at heads 1 and 2", "7 of 8 choices agree", "Relative error of each pair",
                                           "head 3", "After the token", "5 ·open ·sea", "Ice", "Page 1 of"}),
                 qPrintable(pages.at(0)));
        QVERIFY2(
            comeInOrder(pages.sliced(1).join(' '), {"Overview", "Maps of model.layers.3.self_attn.q_proj", "worst",
                                                    "The outline is around", "Logits", "Pairs, by module", "q_proj 1",
                                                    "introduced", "Inputs and options", "tensorscope report"}),
            qPrintable(pages.join('\n')));
        CHECK_CONTAINS(QString(popplerOutput("pdfinfo", {asText(path)})), "595 x 842 pts (A4)");
    }

    void everyFormatOpensOnTheSameVerdict() {
        const QString verdict =
            run({"report", m_sound, m_port, "-o", m_folder.path("r.md"), "--json"}).json()["headline"].toString();
        CHECK_CONTAINS(verdict, "Heads 1 and 2 are swapped");
        CHECK_CONTAINS(m_folder.read("r.md"), "`f32 vs port`\n\n> **`" + verdict + "`**");
        report({m_sound, m_port}, "r.html");
        CHECK_CONTAINS(m_folder.read("r.html"), "</h1>\n<p class=\"verdict bad\">" + verdict + "</p>");
        CHECK_TEXT(readXlsx(report({m_sound, m_port}, "r.xlsx")).at(0).cells["B2"].text, verdict);
    }

    void reportsOnOneDumpASavedResultAndLogs() {
        QVERIFY(comeInOrder(pdfPages(report({m_sound})).join(' '),
                            {"39 tensors with", "RMS by layer", "Maps of model.layers.0.mlp"}));
        run({"compare", m_sound, m_port, "--save", m_folder.path("saved.h5")});
        CHECK_CONTAINS(pdfPages(report({m_folder.path("saved.h5")})).at(0),
                       "Baseline " + m_sound + " Target " + m_port);
        const std::string curves = report({m_a + "/train.jsonl", m_b + "/train.jsonl"});
        QVERIFY(comeInOrder(pdfPages(curves).at(0), {"The runs part in loss at step 30", "Curves", "Events"}));
        QVERIFY(hasBlueLine(pdfImage(curves, 1)));
    }

    void drawsTheViewOfEachNoteOrSaysWhyNot() {
        const QString text =
            pdfPages(
                report({workspace(
                    R"("notes": [ )"
                    R"({"page": "compare", "subject": "the mlp", "text": "Massive <b>here</b>\nand only here", "reviewed": true, )"
                    R"("view": {"pair": "model.layers.0.mlp, step 0", "view": "values", "cell": [0, 7]}}, )"
                    R"({"page": "compare", "subject": "gone", "text": "Still said", "view": {"pair": "gone"}}, )"
                    R"({"page": "trace", "subject": "a kernel", "text": "Slow"}] )")}))
                .join(' ');
        QVERIFY2(comeInOrder(text, {"Note on the mlp Massive <b>here</b> and only here", "Around [0, 0, 7]",
                                    "Note on gone Still said No picture", "no tensor 'gone'", "Slow No picture",
                                    "Marked as reviewed the mlp"}),
                 qPrintable(text));
    }

    void ordersAndDropsSections() {
        const std::string path = workspace(
            R"("notes": [{"page": "compare", "subject": "x", "text": "Private"}], )"
            R"("report": {"order": ["Inputs and options", "Unknown", "Pairs, by module"], "dropped": ["Overview", "Note on x"]} )");
        report({path}, "r.html");
        report({path}, "r.md");
        for (const QString& text : {pdfPages(report({path})).join(' '), asText(m_folder.read("r.html"))}) {
            QVERIFY(comeInOrder(text, {"What to check", "Inputs and options", "Pairs, by module", "Maps of"}));
            QVERIFY(!text.contains("Overview") && !text.contains("Private"));
        }
        QVERIFY(!asText(m_folder.read("r.md")).contains("Private"));
    }

    void aLongNoteRunsOverPagesAndLosesNothing() {
        std::string note;
        for (int word = 0; word < 3000; ++word)
            note += "w" + std::to_string(word) + " ";
        const QString text =
            pdfPages(report({workspace(R"("notes": [{"subject": "x", "text": )" + ('"' + note + '"') + "}]")}))
                .join(' ');
        QCOMPARE(text.count(QRegularExpression(R"(\bw\d+\b)")), 3000);
    }

    void theSameInputGivesTheSameBytes() {
        for (const std::string name : {"r.pdf", "r.xlsx"}) {
            const auto bytesIn = [&](const char* threads) {
                run({"report", m_a, m_b, "--threads", threads, "-o", m_folder.path(name)});
                return m_folder.read(name);
            };
            const std::string first = bytesIn("1");
            QTest::qSleep(1000); // the formats count time in seconds
            QVERIFY2(first == bytesIn("3"), name.c_str());
        }
    }

    void drawsAllFiguresIntoOneVectorFile_data() {
        QTest::addColumn<QStringList>("command");
        QTest::addColumn<int>("figures");
        QTest::addColumn<QString>("text");
        const QString a = asText(m_a);
        const QString b = asText(m_b);
        QTest::newRow("compare") << QStringList{"compare", a, b, "--per-token"} << 5 << "step1/out";
        QTest::newRow("no pair") << QStringList{"compare", a, asText(m_port), "--pair", "names"} << 1
                                 << "nothing to draw";
        QTest::newRow("log") << QStringList{"log", a + "/train.jsonl", b + "/train.jsonl"} << 2 << "loss";
        QTest::newRow("rotate") << QStringList{"rotate", a, "--tensor", "step0/in"} << 1 << "rotated";
        QTest::newRow("accuracy") << QStringList{"accuracy", a, b} << 1 << "agnitude";
        QTest::newRow("trace") << QStringList{"trace", a + "/trace.json"} << 1 << "trace.json";
    }

    void drawsAllFiguresIntoOneVectorFile() {
        QFETCH(QStringList, command);
        QFETCH(int, figures);
        QFETCH(QString, text);
        const Scratch out;
        for (const char* name : {"all.PDF", "all.svg"}) {
            std::vector<std::string> words;
            for (const QString& word : command + QStringList{"--png", asText(out.path(name))})
                words.push_back(word.toStdString());
            const Outcome outcome = run(words);
            QVERIFY2(outcome.status == 0 || outcome.status == 1, qPrintable(outcome.err));
        }
        QCOMPARE(out.names(), (std::vector<std::string>{"all.PDF", "all.svg"}));
        const QStringList pages = pdfPages(out.path("all.PDF"));
        QCOMPARE(pages.size(), figures);
        CHECK_CONTAINS(pages.join(' '), text);
        QXmlStreamReader svg(QByteArray::fromStdString(out.read("all.svg")));
        QVERIFY(svg.readNextStartElement() && svg.name() == QString("svg"));
        CHECK_CONTAINS(svg.readElementText(QXmlStreamReader::IncludeChildElements), text);
        QVERIFY(!svg.hasError());
    }

    void aLogsPdfHasItsLinesAndAnyOtherPathIsAFolder() {
        const std::string log = m_a + "/train.jsonl";
        const Outcome outcome = run({"log", log, "--json", "--png", m_folder.path("l.pdf")});
        CHECK_CONTAINS(outcome.out, m_folder.path("l.pdf"));
        QVERIFY(hasBlueLine(pdfImage(m_folder.path("l.pdf"), 1)));
        run({"log", log, "--png", m_folder.path("folder.pdf/")});
        QVERIFY(m_folder.read("folder.pdf/loss.png").starts_with("\x89PNG"));
    }
};

const Registered<ReportPagesTest> registered;

} // namespace ts::test::report_pages_test

#include "ReportPagesTest.moc"
