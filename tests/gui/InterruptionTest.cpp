#include "app/gui/window/Reporting.h"
#include "tests/gui/support/Window.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/SmallRun.h"
#include "tests/support/Xlsx.h"

#include <QJsonDocument>
#include <QJsonObject>

namespace ts::test::interruption_test {

using namespace ts::gui;

namespace {

/// Counts down the times that a job starts or ends, and returns to the caller at the last. False if the work ran out.
bool runUntilStage(Window& window, int stages) {
    JobBoard& jobs = window.session().jobs();
    const QObject listener;
    QObject::connect(&jobs, &JobBoard::busyChanged, &listener, [&stages] { --stages; });
    bool isDone = false;
    for (int quiet = 0; stages > 0 && !isDone; isDone = quiet == 3) {
        QCoreApplication::processEvents(jobs.isIdle() ? QEventLoop::AllEvents : QEventLoop::WaitForMoreEvents);
        quiet = jobs.isIdle() ? quiet + 1 : 0;
    }
    return !isDone;
}

/// Opens two runs, and asks for their report.
bool startEverything(Window& window, int stages) {
    window.drop({window.folder().path("a"), window.folder().path("b")}, {}, false);
    exportReport(window.main(), window.folder().path("out/r.xlsx"));
    return runUntilStage(window, stages);
}

} // namespace

class InterruptionTest : public QObject {
    Q_OBJECT
    std::unique_ptr<Window> m_window;

    void requireWholeOrNoReport() {
        std::vector<std::string> names = m_window->folder().names("out");
        if (names.size() == 2) // the workspace follows the report
            std::erase(names, "r.xlsx.tensorscope");
        if (names.empty())
            return;
        QCOMPARE(names, std::vector<std::string>{"r.xlsx"});
        CHECK_TEXT(readXlsx(m_window->folder().path("out/r.xlsx")).at(0).name, "Summary");
    }

private slots:
    void init() {
        m_window = std::make_unique<Window>();
        writeSmallRun(m_window->folder(), "a", 0);
        writeSmallRun(m_window->folder(), "b", 5);
        createFolder(m_window->folder().path("out"));
    }
    void cleanup() { m_window.reset(); }

    void survivesAtEveryStage_data() {
        QTest::addColumn<QString>("interruption");
        for (const char* name : {"cancel", "close the sources", "close the window"})
            QTest::newRow(name) << name;
    }
    void survivesAtEveryStage() {
        QFETCH(QString, interruption);
        int stages = 0;
        for (bool isCutShort = true; isCutShort; stages += 1 + stages / 8) {
            m_window->restart();
            requireWholeOrNoReport();
            isCutShort = startEverything(*m_window, stages);
            Sources& sources = m_window->session().sources();
            if (interruption == "close the window")
                continue;
            if (interruption == "cancel")
                m_window->session().jobs().cancelAll();
            while (interruption == "close the sources" && !sources.all().empty())
                sources.close(&sources.all().front());
            m_window->settle();
            m_window->drop({m_window->folder().path("a"), m_window->folder().path("b")});
            m_window->main().showPage("compare");
            m_window->settle();
            CHECK_CONTAINS(m_window->column("pairTable", "status"), "FAIL");
        }
        QVERIFY(stages > 20 && !m_window->folder().names("out").empty());
    }

    void namesADumpThatIsRewrittenWhileOpen() {
        m_window->drop({m_window->folder().path("a"), m_window->folder().path("b")});
        writeSmallRun(m_window->folder(), "b", 0);
        m_window->selectLine("pairTable", 0);
        CHECK_CONTAINS(m_window->session().problems().all().at(0).text(), "changed after it was opened; reload it");
        m_window->press(Qt::Key_F5);
        CHECK_CONTAINS(m_window->label("rowCount"), "0 failed");
    }

    void savesTheViewOfEveryPage() {
        m_window->drop({m_window->folder().path("a"), m_window->folder().path("b")});
        const auto viewsSavedAs = [this](const std::string& name) {
            m_window->main().workspace().saveTo(asText(m_window->folder().path(name)));
            return QJsonDocument::fromJson(QByteArray::fromStdString(m_window->folder().read(name)))["views"];
        };
        const auto visitPages = [this](bool zooms) {
            for (const Page* page : m_window->main().pages()) {
                m_window->main().showPage(page->key());
                m_window->settle();
                if (zooms) {
                    m_window->press(Qt::Key_F8);
                    m_window->press(Qt::Key_Plus, Qt::ControlModifier);
                    m_window->press(Qt::Key_R, Qt::ControlModifier);
                }
            }
        };
        visitPages(true);
        const QJsonValue before = viewsSavedAs("1.tensorscope");
        m_window->restart();
        m_window->drop({m_window->folder().path("1.tensorscope")});
        visitPages(false);
        QCOMPARE(viewsSavedAs("2.tensorscope"), before);
    }
};

const Registered<InterruptionTest> registered;

} // namespace ts::test::interruption_test

#include "InterruptionTest.moc"
