#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/Pdf.h"
#include "tests/support/Program.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"
#include "tests/support/WatchText.h"

#include <QDir>

namespace ts::test::watch_command_test {

using namespace watch_text;

class WatchCommandTest : public QObject {
    Q_OBJECT
    Scratch m_folder;

    std::string folderOf(const std::string& name, const std::string& text) {
        m_folder.write(name + "/watch-rank0.jsonl", text);
        m_folder.write(name + "/kept/up.npy", npyFile(*tensorOf({2, 2}, {1, 2, infinity, 4})));
        return m_folder.path(name);
    }

private slots:
    void exitsWithOneAtAFinding() {
        const std::string folder = folderOf("broken", climb(0, 73) + ending());
        const Outcome outcome = run({"watch", folder, "--json"});
        QVERIFY(outcome.status == 1 && outcome.err.isEmpty());
        const QJsonObject json = outcome.json();
        QCOMPARE(json["steps"].toInt(), 73);
        QCOMPARE(json["skipped_steps"].toArray(), QJsonArray({10, 70, 71, 72}));
        const QJsonObject first = json["first_nonfinite"].toObject();
        QVERIFY(first["step"] == 70 && first["name"] == "up" && first["pass"] == "forward" &&
                first["op"] == "aten.exp.default");
        CHECK_TEXT(column(run({"inspect", first["dump"].toString().toStdString(), "--json"}).json()["tensors"], "name"),
                   "up");
        const Outcome text = run({"watch", folder});
        QCOMPARE(text.status, 1);
        CHECK_CONTAINS(text.out,
                       "Step 70: up overflows.\n73 steps of 5 tensors. The scaler skipped 4 steps (10, 70 to 72).\n");
    }

    void exitsWithOneAtANanThatHasNoFinding() {
        const Outcome outcome = run({"watch", folderOf("untraced", header() + tensor("a") + step(0, {std::nan("")}))});
        QCOMPARE(outcome.status, 1);
        CHECK_CONTAINS(outcome.out, "a is not finite in step 0");
    }

    void passesButDoesNotVouchForASkipThatNoScaleCures() {
        const Json skip = Json::object({{"step", 1}, {"name", "a"}, {"op", "aten.div.Tensor"}});
        const std::string text =
            header() + tensor("a.grad") + step(0, {1}, 8) + step(1, {std::nan("")}, 8, true) +
            lineOf(Json::object({{"type", "warning"}, {"text", "no overflow"}, {"incurable", skip}}));
        const Outcome outcome = run({"watch", folderOf("incurable", text)});
        QCOMPARE(outcome.status, 0);
        CHECK_CONTAINS(outcome.out, "no loss scale cures: step 1, a, backward pass, aten.div.Tensor.");
    }

    void givesNoShareOfALimitThatIsOutOfSight() {
        const auto valuesOf = [](int at) { return std::vector{std::pow(4.0, at)}; };
        const Outcome outcome = run({"watch", folderOf("far", header() + tensor("a", "f32") + steps(0, 25, valuesOf))});
        QVERIFY(outcome.out.contains("a climbs") && !outcome.out.contains('%'));
    }

    void speaksOfNoTableThatMarkdownLeavesOut() {
        std::string text = header();
        for (int at = 0; at < 30; ++at)
            text += tensor("layers." + std::to_string(at));
        run({"report", folderOf("many", text + step(0, std::vector(30, 1.0))), "-o", m_folder.path("r.md")});
        const QString report = QString::fromStdString(m_folder.read("r.md"));
        QVERIFY(report.contains("30 tensors") && !report.contains("matter most"));
    }

    void passesOverEmptyLines() {
        QCOMPARE(
            run({"watch", folderOf("edited", climb(0, 3) + "\n \r\n" + climb(3, 5)), "--json"}).json()["steps"].toInt(),
            5);
    }

    void warnsBeforeTheOverflow() {
        const std::string folder = folderOf("climbing", climb(0, 60) + step(60, {1, 2, 3, 4, 5}).substr(0, 40));
        const Outcome outcome = run({"watch", folder, "--json"});
        QVERIFY(outcome.status == 0 && outcome.json()["first_nonfinite"].isNull() && outcome.json()["ended"] == false);
        CHECK_TEXT(column(outcome.json()["growing"], "limit"), "65504");
        CHECK_CLOSE(outcome.json()["growing"].toArray().at(0)["to"].toDouble(), 85 * std::pow(1.1, 59), 1e-6);
        CHECK_CONTAINS(run({"watch", folder}).out, "No NaN or infinity yet, but up climbs from");
    }

    void passesNothingThatWasNotWatched() {
        m_folder.write("other/train.jsonl", "{}");
        for (const auto& [folder, cause] :
             {std::pair(folderOf("empty", ""), "nothing has been watched yet"),
              {folderOf("idle", header() + tensor("a") + step(0, {-1}) + ending()), "nothing was watched"},
              {m_folder.path("other"), "it is no watch folder"},
              {m_folder.path("absent"), "cannot open"}}) {
            const Outcome outcome = run({"watch", folder, "--json"});
            QVERIFY(outcome.status == 2 && outcome.out.isEmpty());
            CHECK_CONTAINS(outcome.err, cause);
        }
    }

    void passesOnTheRecordersWarningsAsText() {
        const std::string warning = lineOf(Json::object({{"type", "warning"}, {"text", "not \x1b[2J watched"}}));
        const Outcome outcome = run({"watch", folderOf("warned", climb(0, 3) + warning), "--json"});
        QCOMPARE(outcome.json()["warnings"].toArray().size(), 1);
        CHECK_CONTAINS(outcome.err, "not \\x1b[2J watched");
    }

    void writesTablesAndPicturesAndSparesItsInput() {
        const std::string folder = folderOf("shown", climb(0, 73));
        QCOMPARE(run({"watch", folder, "--csv", m_folder.path("w.csv"), "--png", m_folder.path("w.pdf")}).status, 1);
        CHECK_CONTAINS(m_folder.read("w.csv"), "\nup,origin,");
        CHECK_CONTAINS(pdfPages(m_folder.path("w.pdf")).front(), "limit of f16, 65504");
        QCOMPARE(run({"watch", folder, "--csv", folder + "/watch-rank0.jsonl"}).status, 2);
        CHECK_TEXT(m_folder.read("shown/watch-rank0.jsonl"), climb(0, 73));
    }

    void tellsTheCommandFromAFolderOfItsName() {
        folderOf("watch", climb(0, 73));
        const QString before = QDir::currentPath();
        const QScopeGuard back([&] { QDir::setCurrent(before); });
        QDir::setCurrent(m_folder.path().c_str());
        QCOMPARE(run({"watch", "watch"}).status, 1);
        CHECK_CONTAINS(run({"watch", "--json"}).err, "FOLDER is required");
        QCOMPARE(run({"watch", "--page", "watch", "--screenshot", "shot.png"}).status, 0);
        QCOMPARE(QImage("shot.png").width(), 1366);
    }

    void leadsAReport() {
        const Outcome outcome =
            run({"report", folderOf("reported", climb(0, 73)), "-o", m_folder.path("r.pdf"), "--json"});
        CHECK_TEXT(outcome.json()["headline"].toString(), "Step 70: up overflows.");
        const QStringList pages = pdfPages(m_folder.path("r.pdf"));
        for (const char* text :
             {"step 70, up, forward pass, aten.exp.default", "up climbs from", "Outputs, by layer and step"})
            CHECK_CONTAINS(pages.front(), text);
        for (const char* text : {"The kept up", "Gradients of the outputs", "Growing tensors"})
            CHECK_CONTAINS(pages.join(' '), text);
        const Outcome withKept = run({"report", m_folder.path("reported"), m_folder.path("reported/kept"), "-o",
                                      m_folder.path("r.pdf"), "--json"});
        QCOMPARE(withKept.json()["headline"], outcome.json()["headline"]);
        CHECK_CONTAINS(pdfPages(m_folder.path("r.pdf")).front(), "Outputs, by layer and step");
    }
};

const Registered<WatchCommandTest> registered;

} // namespace ts::test::watch_command_test

#include "WatchCommandTest.moc"
