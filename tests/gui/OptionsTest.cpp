#include "app/gui/plots/ErrorStrip.h"
#include "tests/gui/support/Window.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/SmallRun.h"

#include <QCheckBox>
#include <QDialog>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTabBar>

namespace ts::test::options_test {

using namespace gui;

class OptionsTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Window> m_window;

    /// Types into the dialog's controls, which are named by page and key, and accepts it.
    void set(const std::vector<std::pair<QString, QString>>& values) {
        m_window->click("options");
        for (const auto& [name, text] : values) {
            auto& control = m_window->find<QWidget>(name);
            if (auto* line = qobject_cast<QLineEdit*>(&control))
                line->setText(text);
            else if (auto* lines = qobject_cast<QPlainTextEdit*>(&control))
                lines->setPlainText(text);
            else if (auto* choice = qobject_cast<QComboBox*>(&control))
                choice->setCurrentText(text);
            else
                qobject_cast<QCheckBox*>(&control)->setChecked(text == "true");
        }
        m_window->click("applyOptions");
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }
    void show(const QString& page) {
        m_window->main().showPage(page);
        m_window->settle();
    }

private slots:
    void init() {
        m_window = std::make_unique<Window>();
        m_window->drop({writeSmallRun(m_window->folder(), "a", 0), writeSmallRun(m_window->folder(), "b", 5)});
    }
    void cleanup() { m_window.reset(); }

    void theDialogFitsALaptopsScreen() {
        m_window->click("options");
        const int height = m_window->find<QWidget>("applyOptions").window()->height();
        QVERIFY2(height <= 720, qPrintable(QString::number(height)));
    }

    void comparesAsTheOptionsSay() {
        set({{"compare.exclude", "/in$"}});
        CHECK_TEXT(m_window->column("pairTable", "status"), "✗ FAIL ✗ FAIL");
        set({{"compare.rules", "out => rel < 1"}, {"compare.judge", "threshold"}});
        CHECK_TEXT(m_window->column("pairTable", "status"), "✓ pass ✓ pass");
        set({{"compare.rules", ""}, {"compare.atol", "1"}, {"compare.per_token", "true"}});
        CHECK_TEXT(m_window->column("pairTable", "reasons"), "tolerance tolerance");
        CHECK_CONTAINS(m_window->label("pairFigures"), "worst token 2");
        QVERIFY(!m_window->find<ErrorStrip>("errorStrip").tolerance());
        set({{"compare.map_text", "^step0 => other"},
             {"compare.atol", "9"},
             {"compare.strict", "true"},
             {"compare.pair", "names"}});
        CHECK_CONTAINS(m_window->label("rowCount"), "3 of 3, 2 failed");
        CHECK_TEXT(m_window->find<QToolButton>("options").text(), "Options: 7 set");
        set({{"compare.filter", "nothing"}});
        CHECK_CONTAINS(m_window->main().currentPage().lack(), "nothing was compared");
    }

    void theOtherPagesFollowTheirOptions() {
        set({{"rotate.tensor", "step1/out"},
             {"rotate.axis", "1"},
             {"rotate.values", "2"},
             {"rotate.seed", "12345678901"},
             {"accuracy.loss_scale", "2^3"},
             {"accuracy.format", "bf16"},
             {"accuracy.abnormal_only", "true"},
             {"curves.labels", "old\nnew"},
             {"curves.series", "loss"},
             {"curves.rtol", "9"},
             {"curves.smooth", "0.6"},
             {"trace.step", "2"},
             {"trace.table", "kernels"},
             {"trace.top", "1"}});
        show("rotate");
        CHECK_TEXT(m_window->column("rankingTable", "tensor"), "step1/out");
        CHECK_TEXT(m_window->find<QComboBox>("axis").currentText(), "dim 1 (8)");
        CHECK_CONTAINS(m_window->label("rotatedValues"), "checksum");
        m_window->choose("quant", 0);
        QCOMPARE(m_window->session().requests().rotate.rotation.seed, 12345678901U);
        show("accuracy");
        CHECK_TEXT(m_window->find<QLineEdit>("lossScale").text() + m_window->find<QComboBox>("format").currentText(),
                   "8bf16");
        QVERIFY(m_window->find<QToolButton>("abnormal").isChecked());
        show("curves");
        CHECK_TEXT(m_window->label("curvesVerdict") + m_window->label("smoothingText"), "✓ No NaN or infinity0.6");
        CHECK_CONTAINS(legendOf(m_window->find<Plot>("curvePlot")), "old/train.jsonl, new/train.jsonl");
        show("trace");
        CHECK_TEXT(m_window->find<QComboBox>("traceStep").currentText() + m_window->column("traceTotals", "name"),
                   "Step 2gemm");
        QVERIFY(m_window->session().problems().all().empty());
    }

    void readsALogAgainWithAPattern() {
        m_window->drop({m_window->folder().write("odd.log", "#1 <2.5>\n#2 <1.5>\n")});
        QCOMPARE(m_window->session().problems().all().size(), 1);
        set({{"curves.patterns", R"(#(?<step>\d+) <(?<loss>[^>]+))"}});
        QVERIFY(m_window->session().sources().all().back().runs && m_window->session().problems().all().empty());
    }

    void keepsTheDialogOpenOnABadValue() {
        set({{"compare.threshold", "1"}, {"curves.patterns", "("}});
        CHECK_CONTAINS(m_window->find<QLabel>("optionsComplaint").text(), "Line formats: ");
        QVERIFY(m_window->session().requests() == Requests::usual());
    }

    void saysThatATraceLacksTheStep() {
        set({{"trace.step", "7"}});
        CHECK_CONTAINS(m_window->session().problems().all().at(0).text(), "no step 7");
        set({{"trace.step", ""}});
        QVERIFY(m_window->session().problems().all().empty());
    }

    void keepsTheOptionsInAWorkspace() {
        set({{"compare.exclude", "/in$"}, {"rotate.scale", "2"}, {"curves.keep_all", "true"}, {"trace.step", "2"}});
        const Requests before = m_window->session().requests();
        QVERIFY(m_window->main().workspace().saveTo(asText(m_window->folder().path("w.tensorscope"))));
        m_window->restart();
        m_window->drop({m_window->folder().path("w.tensorscope")});
        CHECK_TEXT(m_window->column("pairTable", "name"), "step0/out step1/out");
        show("trace");
        QVERIFY(m_window->session().requests() == before);
    }

    void leavesRoomForEveryTab() {
        m_window->main().resize(1366, 768);
        m_window->session().notes().put(
            {{"compare"}, m_window->main().currentPage().subject().toStdString(), std::string(99, 'x')});
        set({{"compare.threshold", "0.01"}});
        const QTabBar& tabs = m_window->find<QTabBar>("pageTabs");
        QVERIFY(tabs.count() == 6 && tabs.width() >= tabs.sizeHint().width());
        m_window->session().notes().reset({});
    }
};

const Registered<OptionsTest> registered;

} // namespace ts::test::options_test

#include "OptionsTest.moc"
