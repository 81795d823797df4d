#include "core/base/Text.h"
#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/Program.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/SmallRun.h"
#include "tests/support/Tensors.h"
#include "tests/support/Xlsx.h"

#include <QProcess>
#include <QRegularExpression>

#include <future>

namespace ts::test::report_command_test {

class ReportCommandTest : public QObject {
    Q_OBJECT
    Scratch m_folder;

    Outcome report(const std::string& a, const std::string& b, const std::string& file) const {
        return run({"report", m_folder.path(a), m_folder.path(b), "-o", m_folder.path(file)});
    }

    /// Of two small runs.
    Outcome reportWith(std::vector<std::string> options, const std::string& file = "r.xlsx") const {
        options.insert(options.begin(), {"report", m_folder.path("a"), m_folder.path("b"), "-o", m_folder.path(file)});
        return run(options);
    }
    XlsxSheet sheet(const QString& name) const {
        const std::vector<XlsxSheet> sheets = readXlsx(m_folder.path("r.xlsx"));
        const auto found = std::ranges::find(sheets, name, &XlsxSheet::name);
        return found == sheets.end() ? XlsxSheet() : *found;
    }
    static QStringList flagsOf(const std::vector<std::string>& command) {
        QStringList flags;
        for (const auto& match : QRegularExpression("\n  (--[-a-z]+)").globalMatch(run(command).out))
            flags << match.captured(1);
        return flags;
    }

private slots:
    void initTestCase() {
        writeSmallRun(m_folder, "a", 0);
        writeSmallRun(m_folder, "b", 5);
    }

    void takesEveryOptionOfEveryAnalysisAsTheWindowDoes() {
        const QStringList outputs{"--json", "--xlsx",        "--csv",   "--png",    "--out",
                                  "--save", "--save-budget", "--shard", "--follow", "--save-map"};
        for (const QStringList& offered : {flagsOf({"report", "--help"}), flagsOf({"--help"})}) {
            QVERIFY(offered.contains("--log-rtol") && offered.contains("--log-atol"));
            for (const char* command : {"compare", "accuracy", "rotate", "log", "trace"})
                for (const QString& flag : flagsOf({command, "--help"}))
                    QVERIFY2(offered.contains(flag) || outputs.contains(flag), qPrintable(flag));
        }
    }

    void followsTheOptions() {
        CHECK_CONTAINS(reportWith({}).out, "2 passed, 2 failed");
        CHECK_CONTAINS(reportWith({"--threshold", "1"}).out, "2 passed, 2 failed"); // it excuses no fault
        CHECK_CONTAINS(reportWith({}).out, "The runs part in loss at step 30");
        const std::vector<std::string_view> flags =
            split("--exclude /in$ --judge threshold --threshold 1 --log-rtol 9 --series loss --label old --label new "
                  "--points --step 2 "
                  "--table kernels --top 1 --as f8_e5m2 --tensor step1/out --quant int8 "
                  "--values 1",
                  " ");
        const Outcome outcome = reportWith(std::vector<std::string>(flags.begin(), flags.end()));
        for (const char* part :
             {"2 passed, 0 failed", "Curves: ✓", "at int8", "checksum", "GPU busy 70.0 µs → 85.0 µs"})
            CHECK_CONTAINS(outcome.out + outcome.err, part);
        QCOMPARE(sheet("Points").rows, 81);
        QVERIFY(sheet("Trace kernels").rows == 2 && sheet("Trace ops").rows == 0);
        CHECK_TEXT(sheet("Series").under("run", 3).text, "new/train.jsonl");
    }

    void speaksOfATableOnlyWhereItIsShown() {
        reportWith({}, "r.html");
        CHECK_CONTAINS(m_folder.read("r.html"), "What each tensor would gain");
        reportWith({}, "r.md");
        CHECK_CONTAINS(m_folder.read("r.md"), "Inputs and options");
        QVERIFY(!asText(m_folder.read("r.md")).contains(QRegularExpression("Rotation|would gain")));
    }

    void givesTheCommandThatMakesItAgain() {
        m_folder.write("it's.map", "^zz => y\n");
        reportWith({"--rule", "out", "rel < 1", "--map", m_folder.path("it's.map"), "--target-dims", "zz=t h",
                    "--log-atol", "1", "--group", "tensor"},
                   "r.md");
        const QString first = asText(m_folder.read("r.md"));
        const QString command = QRegularExpression("`tensorscope (report .*) -o report.md`").match(first).captured(1);
        CHECK_CONTAINS(command, "--log-atol 1");
        QCOMPARE(QProcess::execute("sh", {"-c", "\"$0\" " + command + " -o \"$1\"", TENSORSCOPE_PROGRAM,
                                          asText(m_folder.path("again.md"))}),
                 0);
        CHECK_TEXT(m_folder.read("again.md"), first);
    }

    void laysFlagsOverAWorkspace() {
        const auto verdict = [this](std::vector<std::string> flags) {
            flags.insert(flags.begin(),
                         {"report", TENSORSCOPE_STORED "/workspace-1.tensorscope", "-o", m_folder.path("r.html")});
            const Outcome outcome = run(flags);
            return outcome.out + outcome.err;
        };
        QVERIFY(verdict({}).contains("The error enters at mm") &&
                m_folder.read("r.html").find("Look at this tile") != std::string::npos);
        CHECK_CONTAINS(verdict({"--filter", "^mm$", "--threshold", "1e-9"}), "0 passed, 1 failed");
        CHECK_CONTAINS(verdict({"--per-rank"}), "Rank by rank: a saved result keeps the pairing");
        QVERIFY(m_folder.read("r.html").find("Rank by rank<") == std::string::npos);
    }

    void refusesAnOptionThatTheInputsDoNotMeet() {
        for (const auto& [flags, cause] : std::initializer_list<std::pair<std::vector<std::string>, const char*>>{
                 {{"--step", "7"}, "no step 7; its steps are 1, 2"},
                 {{"--series", "los"}, "no series is named 'los'"},
                 {{"--tensor", "zz"}, "no one tensor named 'zz'"},
                 {{"--label", "one"}, "once for each PATH"},
                 {{"--strict=maybe"}, "--strict: Failed parsing maybe"},
                 {{"--log-rtol", "-1"}, "--log-rtol: '-1' is not a number from 0 up"}}) {
            const Outcome outcome = reportWith(flags, "none.md");
            QVERIFY(outcome.status == 2 && !QFile::exists(asText(m_folder.path("none.md"))));
            CHECK_CONTAINS(outcome.err, cause);
        }
        CHECK_CONTAINS(run({"--strict", "devices"}).err, "'--strict' is not expected");
    }

    void warnsOfAnOptionThatDoesNothing() {
        CHECK_CONTAINS(reportWith({"--block", "7"}).err, "4 tensors cannot be rotated");
        const Outcome outcome =
            run({"report", m_folder.path("a/step0.pt"), "--step", "3", "-o", m_folder.path("r.md")});
        CHECK_CONTAINS(outcome.err, "--step: it has no effect, as it is an option of 'trace'");
    }

    void makesTheSameReportWhateverTheLoad() {
        std::vector<std::future<Outcome>> reports(6);
        for (std::size_t at = 0; at < reports.size(); ++at)
            reports[at] = std::async(std::launch::async, [this, at] {
                return reportWith({"--threads", std::to_string(1 + at % 3)}, std::to_string(at) + ".html");
            });
        for (std::future<Outcome>& outcome : reports)
            QCOMPARE(outcome.get().status, 0);
        QCOMPARE(asText(m_folder.read("0.html")).count("<img"), 6);
        const QString encoded = asText(m_folder.read("0.html")).section("base64,", 1).section('"', 0, 0);
        const QByteArray png = QByteArray::fromBase64(encoded.toLatin1(), QByteArray::AbortOnBase64DecodingErrors);
        QVERIFY(png.startsWith("\x89PNG") && png.chopped(4).endsWith("IEND"));
        for (std::size_t at = 1; at < reports.size(); ++at)
            QVERIFY(m_folder.read(std::to_string(at) + ".html") == m_folder.read("0.html"));
    }

    void reportsOnEveryPageOfTheExample() {
        run({"example", m_folder.path()});
        CHECK_CONTAINS(report("fp32", "fp16", "r.xlsx").out, "The error enters at h.1.mlp.act");
        QStringList names;
        for (const XlsxSheet& sheet : readXlsx(m_folder.path("r.xlsx")))
            names << sheet.name;
        for (const char* name :
             {"Summary", "Pairs", "Accuracy of dumps", "Events", "Trace ops", "Pictures", "Error by layer", "loss"})
            QVERIFY2(names.contains(name), qPrintable(names.join(' ')));
        for (const char* part : {"xl/charts/chart2.xml", "xl/media/image1.png"})
            QVERIFY(m_folder.read("r.xlsx").find(part) != std::string::npos);
        report("fp32", "fp16", "r.pdf");
        QVERIFY(m_folder.read("r.pdf").starts_with("%PDF") && m_folder.read("r.pdf").ends_with("%%EOF\n"));
    }

    void keepsNamesAsText() {
        const std::string name = "<script>`@all";
        m_folder.write("a.pt", torchFile({{name, tensorOf({2}, {1, 2})}}));
        m_folder.write("b.pt", torchFile({{name, tensorOf({2}, {1, 3})}}));
        report("a.pt", "b.pt", "r.html");
        CHECK_CONTAINS(m_folder.read("r.html"), "enters at &lt;script&gt;");
        QVERIFY(m_folder.read("r.html").find("<script") == std::string::npos);
        report("a.pt", "b.pt", "r.md");
        CHECK_CONTAINS(m_folder.read("r.md"), "`` The error enters at <script>`@all");
    }

    void writesNothingFromBadInput() {
        m_folder.write("cut.pt", "PK\3\4 cut");
        QVERIFY(report("cut.pt", "cut.pt", "none.xlsx").status == 2 &&
                !QFile::exists(asText(m_folder.path("none.xlsx"))));
        CHECK_CONTAINS(report("cut.pt", "cut.pt", "r.docx").err, "end it in .xlsx");
    }
};

const Registered<ReportCommandTest> registered;

} // namespace ts::test::report_command_test

#include "ReportCommandTest.moc"
