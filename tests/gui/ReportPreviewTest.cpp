// The window's report: its preview, the views that are added to it, and the command that makes it again.
#include "app/gui/window/ReportPreview.h"
#include "app/gui/shell/Theme.h"
#include "tests/gui/support/Window.h"
#include "tests/support/Checks.h"
#include "tests/support/LayeredModel.h"
#include "tests/support/Pdf.h"
#include "tests/support/Program.h"
#include "tests/support/Registered.h"
#include "tests/support/SmallRun.h"

#include <QFileDialog>
#include <QRegularExpression>
#include <QScrollBar>

namespace ts::test::report_preview_test {

using namespace ts::gui;

class ReportPreviewTest : public QObject {
    Q_OBJECT
    std::unique_ptr<Window> m_window;

    std::string path(const std::string& name) { return m_window->folder().path(name); }
    void openModels() {
        m_window->drop({LayeredModel::write(m_window->folder(), "f32", false),
                        LayeredModel::write(m_window->folder(), "port", true)});
    }
    void openRuns() {
        m_window->drop({writeSmallRun(m_window->folder(), "a", 0), writeSmallRun(m_window->folder(), "b", 5)});
    }
    void show(const QString& page) {
        m_window->main().showPage(page);
        m_window->settle();
    }

    QListWidget& list() { return m_window->find<QListWidget>("reportSections"); }
    QStringList titles() {
        QStringList all;
        for (int at = 0; at < list().count(); ++at)
            all << (list().item(at)->checkState() == Qt::Checked ? "" : "-") + list().item(at)->text();
        return all;
    }
    void select(const QString& title) {
        m_window->click(*list().viewport(),
                        list().visualItemRect(list().findItems(title, Qt::MatchStartsWith).at(0)).center());
    }

    /// By the preview's button.
    void save(const std::string& name) {
        m_window->click("exportReport");
        auto* edit = m_window->find<QFileDialog>().findChild<QLineEdit*>();
        edit->setText(asText(path(name)));
        QTest::keyClick(edit, Qt::Key_Return);
        m_window->settle();
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }
    std::string report(const std::string& name) {
        exportReport(m_window->main(), path(name));
        m_window->settle();
        return m_window->folder().read(name);
    }
    /// What the command in a report of HTML writes.
    std::string madeAgain(const std::string& html) {
        const QString words =
            QRegularExpression("<dd>tensorscope (report .*) -o report.html").match(asText(html)).captured(1);
        QProcess::execute(
            "sh", {"-c", "\"$0\" " + words + " -o \"$1\" >/dev/null", TENSORSCOPE_PROGRAM, asText(path("again.html"))});
        return m_window->folder().read("again.html");
    }

private slots:
    void init() { m_window = std::make_unique<Window>(); }
    void cleanup() { m_window.reset(); }

    void showsThePagesThatItExports() {
        openModels();
        m_window->click("report");
        CHECK_TEXT(titles().mid(0, 4).join('|'),
                   "Overview|Maps of model.layers.3.self_attn.q_proj, step 0|Logits|Pairs, by module");
        auto& viewer = m_window->find<PageViewer>();
        const QImage shown = viewer.viewport()->grab().toImage();
        int red = 0; // the bar beside the verdict
        for (int x = 0; x < shown.width() / 4; ++x)
            for (int y = 0; y < shown.height() / 2; ++y)
                red += shown.pixelColor(x, y) == Ink(paletteOf(false)).bad ? 1 : 0;
        QVERIFY(red > 100);
        select("Logits");
        QVERIFY(viewer.verticalScrollBar()->value() > viewer.viewport()->height());
        const QString count = m_window->label("reportPageCount");
        save("r.pdf");
        QVERIFY(!m_window->main().findChild<ReportPreview*>());
        CHECK_TEXT(count, QString("%1 pages of A4").arg(pdfPages(path("r.pdf")).size()));
        QVERIFY(!QFile::exists(asText(path("r.pdf.tensorscope"))));
    }

    void keepsTheOrderAndWhatIsDropped() {
        openModels();
        m_window->click("report");
        select("Logits");
        m_window->click("sectionUp");
        m_window->click("sectionUp");
        QVERIFY(!m_window->find<QPushButton>("sectionUp").isEnabled() &&
                !m_window->find<QPushButton>("removeView").isEnabled());
        select("Overview");
        m_window->click("sectionDown");
        QTest::keyClick(&list(), Qt::Key_Space);
        m_window->settle();
        const QStringList arranged = titles();
        QVERIFY2(arranged[0] == "Logits" && arranged[2] == "-Overview", qPrintable(arranged.join('|')));
        QVERIFY(!m_window->find<PageViewer>().pages()->starts.contains("Overview"));
        save("r.html");
        const std::string html = m_window->folder().read("r.html");
        QVERIFY(html.find("<h2>Logits") < html.find("<h2>Maps") && html.find("Overview") == std::string::npos);
        QVERIFY(madeAgain(html) == html);

        m_window->restart();
        m_window->drop({path("r.html.tensorscope")});
        m_window->click("report");
        QCOMPARE(titles(), arranged);
    }

    void takesTheViewThatIsAddedAndGivesItUp() {
        openModels();
        m_window->clickTab("viewTabs", "Heads");
        m_window->click("addToReport");
        m_window->clickTab("viewTabs", "Lines");
        m_window->click("addToReport");
        m_window->click("report");
        select("Added: Heads");
        m_window->click("removeView");
        QCOMPARE(titles().filter("Added"), QStringList{"Added: Lines of model.layers.3.self_attn.q_proj, step 0"});
        const QString title = m_window->find<Plot>("upperSeries").title();
        save("r.pdf");
        CHECK_CONTAINS(pdfPages(path("r.pdf")).join(' ').section("Added: Lines", 1), title.simplified());
    }

    void drawsAViewOfEveryPageAndMakesThemAgain() {
        openRuns();
        for (const char* page : {"compare", "rotate", "accuracy", "curves", "trace"}) {
            show(page);
            m_window->click("addToReport");
        }
        const std::string html = report("r.html");
        const QStringList sections = asText(html).split("<h2>").filter(QRegularExpression("^Added"));
        QCOMPARE(sections.size(), 5);
        for (const QString& section : sections)
            QVERIFY2(section.contains("<img"), qPrintable(section));
        QVERIFY(madeAgain(html) == html);
    }

    void aNoteKeepsTheStepThatItWasWrittenAt() {
        m_window->click("openExample");
        Sources& sources = m_window->session().sources();
        const auto chooseStep = [&](Index step) {
            for (const Role role : bothRoles)
                sources.chooseStep(sources.openHolderOf(role), step);
            m_window->settle();
        };
        chooseStep(150);
        m_window->session().notes().put({m_window->main().navigator().here(), "then", "Fine so far"});
        chooseStep(249);
        const QString note = asText(report("r.html")).section("<h2>Note on then", 1).section("<h2>", 0, 0);
        QVERIFY2(note.contains("Fine so far") && note.contains("<img"), qPrintable(note));
    }

    void theCommandHasFlagsWhereTheyCanSayAll() {
        openModels();
        m_window->session().edit([](Requests& requests) { requests.compare.threshold = 0.5; });
        CHECK_CONTAINS(report("r.md"), "report " + path("f32") + " " + path("port") + " --threshold 0.5 -o");
        m_window->click("swap");
        CHECK_CONTAINS(report("r.md"), "report " + path("port") + " " + path("f32") + " --threshold 0.5 -o");
        m_window->session().notes().put({m_window->main().navigator().here(), "x", "Look"});
        CHECK_CONTAINS(report("r.md"), "report " + path("r.md.tensorscope") + " -o");

        QVERIFY(m_window->main().workspace().saveTo(asText(path("r.md.tensorscope"))));
        m_window->session().edit([](Requests& requests) { requests.compare.threshold = 0.25; });
        CHECK_CONTAINS(report("r.md"), "report " + path("r.md.tensorscope") + " --threshold 0.25 -o");
        const std::string saved = m_window->folder().read("r.md.tensorscope");
        m_window->session().notes().put({m_window->main().navigator().here(), "x", "Look again"});
        CHECK_CONTAINS(report("r.md"), "report " + path("r.md.2.tensorscope") + " -o");
        QVERIFY(m_window->folder().read("r.md.tensorscope") == saved);
    }

    void reportsAlikeInAnyThemeAndSize() {
        openRuns();
        const std::string first = report("r.html");
        applyTheme("dark");
        m_window->main().resize(900, 600);
        m_window->press(Qt::Key_Plus, Qt::ControlModifier);
        QVERIFY(first.find("<img") != std::string::npos && report("r.html") == first);
    }

    void mayBeClosedAtAnyMoment() {
        openModels();
        for (int turns = 0; turns < 24; turns += 2) {
            previewReport(m_window->main());
            for (int turn = 0; turn < turns; ++turn)
                QCoreApplication::processEvents(m_window->session().jobs().isIdle() ? QEventLoop::AllEvents
                                                                                    : QEventLoop::WaitForMoreEvents);
            m_window->find<ReportPreview>().reject();
            QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
            m_window->settle();
        }
        QVERIFY(m_window->session().problems().all().empty());
    }
};

const Registered<ReportPreviewTest> registered;

} // namespace ts::test::report_preview_test

#include "ReportPreviewTest.moc"
