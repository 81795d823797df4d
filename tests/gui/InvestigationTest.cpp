#include "app/gui/compare/ComparePage.h"
#include "app/gui/curves/CurvesPage.h"
#include "app/gui/trace/TracePage.h"
#include "core/dumps/Dump.h"
#include "core/investigation/ModuleNames.h"
#include "tests/gui/support/Window.h"
#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"
#include "tests/support/Xlsx.h"

#include <QMenu>
#include <QMessageBox>
#include <QPushButton>

#include <filesystem>

namespace ts::test::investigation_test {

using namespace ts::gui;

class InvestigationTest : public QObject {
    Q_OBJECT
    std::unique_ptr<Window> m_window;

    QString where() { return m_window->main().currentPage().key() + ": " + m_window->main().currentPage().subject(); }
    void refocus() {
        m_window->main().activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&m_window->main()));
        m_window->settle();
    }
    /// Clicks an item of the open menu.
    void pick(const QString& text) {
        auto& menu = *qobject_cast<QMenu*>(QApplication::activePopupWidget());
        const QList<QAction*> actions = menu.actions();
        const auto found =
            std::ranges::find_if(actions, [&](const QAction* action) { return action->text().contains(text); });
        QVERIFY2(found != actions.end() && (*found)->isEnabled(), qPrintable(text));
        m_window->click(menu, menu.actionGeometry(*found).center());
        refocus();
    }
    void answerBox(QMessageBox::StandardButton button) {
        m_window->find<QMessageBox>().button(button)->click();
        m_window->settle();
    }
    void openPair() {
        const Tensors tensors{{"a", tensorOf({8, 8}, counting(64))}, {"b", tensorOf({2, 8, 8}, counting(128))}};
        m_window->drop({m_window->folder().write("team/x.pt", torchFile(tensors)),
                        m_window->folder().write("team/y.pt", torchFile(tensors))});
        m_window->selectLine("pairTable", 1);
        m_window->press(Qt::Key_N, Qt::ControlModifier);
        m_window->answer("=odd <b>");
    }

private slots:
    void init() { m_window = std::make_unique<Window>(); }
    void cleanup() { m_window.reset(); }

    void walksFromTheSpikeToTheReportByKeyboard() {
        m_window->click("openExample");
        m_window->press(Qt::Key_4, Qt::ControlModifier);
        for (int event = 0; event < 50 && where() != "curves: step 150"; ++event)
            m_window->press(Qt::Key_F8);
        m_window->press(Qt::Key_L, Qt::ControlModifier);
        QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_Return);
        refocus();
        QVERIFY2(where().startsWith("compare") && where().endsWith("step 150"), qPrintable(where()));
        m_window->press(Qt::Key_R, Qt::ControlModifier);
        m_window->press(Qt::Key_Left, Qt::AltModifier);
        CHECK_TEXT(where(), "curves: step 150");
        m_window->press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
        m_window->answer(asText(m_window->folder().path("r.xlsx")));
        const std::vector<XlsxSheet> sheets = readXlsx(m_window->folder().path("r.xlsx"));
        CHECK_TEXT(sheets.at(1).name + " " + sheets.at(1).under("reviewed", 2).text, "Notes reviewed");
    }

    void followsEachLinkAndComesBack() {
        m_window->click("openExample");
        m_window->press(Qt::Key_4, Qt::ControlModifier);
        CurvePlot& plot = *m_window->find<FigureView>().plots().front();
        m_window->hover(plot, plot.toPixel(230, 1));
        m_window->click("links");
        pick("step 249, the nearest");
        CHECK_TEXT(where(), "compare: h.1.mlp.act, step 249");
        m_window->press(Qt::Key_Plus, Qt::ControlModifier);
        const CellRect zoomed = m_window->find<ComparePage>().view().viewport().visible();
        m_window->click("links");
        pick("Rotate");
        CHECK_CONTAINS(where(), "rotate: h.1.mlp.act");
        m_window->click("back");
        m_window->click("links");
        pick("Show in trace");
        CHECK_CONTAINS(where(), "trace: SwiGLU_1 at");
        m_window->type("traceSearch", "Attention_2");
        m_window->press(Qt::Key_F8);
        QTest::keyClick(&m_window->find<Timeline>(), Qt::Key_Return);
        m_window->settle();
        CHECK_TEXT(m_window->column("pairTable", "name"), "h.2.attn");
        m_window->click("back");
        m_window->click("back");
        CHECK_TEXT(where(), "compare: h.1.mlp.act, step 249");
        QVERIFY(m_window->find<ComparePage>().view().viewport().visible() == zoomed);
        m_window->click("forward");
        CHECK_CONTAINS(where(), "trace: Attention_2");
        m_window->press(Qt::Key_3, Qt::ControlModifier);
        m_window->click("links");
        pick("heatmap");
        m_window->click("back");
        CHECK_CONTAINS(where(), "accuracy: ");
    }

    void saysWhyALinkLeadsNowhere() {
        openPair();
        CHECK_TEXT(m_window->main().currentPage().links().front().whyNot, "no trace is open");
    }

    void guessesModulesFromNames() {
        const Dump dump{.entries = {{"layers.0.self_attn"}, {"layers.0"}, {"layers.1.self_attn"}, {"layers.1"}}};
        CHECK_TEXT(tensorOfModule(dump, "LlamaAttention_1") + " " + tensorOfModule(dump, "LlamaDecoderLayer_0") +
                       tensorOfModule(dump, "Linear_0"),
                   "layers.1.self_attn layers.0");
    }

    void reopensAWorkspaceThatHasMoved() {
        openPair();
        m_window->press(Qt::Key_Plus, Qt::ControlModifier);
        m_window->session().edit([](Requests& requests) { requests.compare.mapText = "^zz => y"; });
        m_window->settle();
        const Json before = m_window->main().currentPage().state();
        m_window->press(Qt::Key_S, Qt::ControlModifier);
        m_window->answer(asText(m_window->folder().path("team/w.tensorscope")));
        m_window->restart();
        std::filesystem::rename(m_window->folder().path("team"), m_window->folder().path("moved"));
        m_window->drop({m_window->folder().path("moved/w.tensorscope")});
        QCOMPARE(m_window->main().currentPage().state(), before);
        CHECK_TEXT(m_window->label("noteText") + asText(m_window->session().requests().compare.mapText),
                   "=odd <b>^zz => y");

        std::filesystem::rename(m_window->folder().path("moved/w.tensorscope"),
                                m_window->folder().path("w.tensorscope"));
        m_window->drop({m_window->folder().path("w.tensorscope")});
        CHECK_TEXT(m_window->label("sourceDetails"), "missing: locate it");
        Sources& sources = m_window->session().sources();
        sources.relocate(&sources.all().front(), m_window->folder().path("moved/x.pt"));
        m_window->settle();
        CHECK_TEXT(m_window->column("pairTable", "status"), "✓ pass ✓ pass");
    }

    void asksBeforeClosingAndRecoversAfterACrash() {
        openPair();
        m_window->main().close();
        answerBox(QMessageBox::Cancel);
        QVERIFY(m_window->main().isVisible());
        m_window->restart(); // it is destroyed while it asks again
        m_window->main().workspace().offerRecovery();
        answerBox(QMessageBox::Open);
        CHECK_TEXT(where() + m_window->label("noteText"), "compare: b=odd <b>");
        m_window->main().close();
        answerBox(QMessageBox::Discard);
        m_window->restart();
        m_window->main().workspace().offerRecovery();
        QVERIFY(!m_window->main().findChild<QMessageBox*>());
    }

    void refusesANewerWorkspaceAndKeepsWhatIsOpen() {
        openPair();
        QVERIFY(!m_window->main().workspace().open(
            asText(m_window->folder().write("n.tensorscope", "{\"tensorscope_workspace\": 2}"))));
        CHECK_CONTAINS(m_window->session().problems().all().at(0).text(), "version 2");
        CHECK_TEXT(m_window->label("noteText"), "=odd <b>");
    }

    void savesTheSliceOnShow() {
        openPair();
        m_window->find<Heatmap>("targetMap").setFocus();
        m_window->press(Qt::Key_PageDown);
        m_window->main().exporter().askAndSaveValues(m_window->main().currentPage(), Page::Extent::Slice);
        m_window->answer(asText(m_window->folder().path("s.npy")));
        const TensorPtr saved = openDump(m_window->folder().path("s.npy"))->entries.at(0).tensor;
        QVERIFY(saved->shape() == Shape({8, 8}) && valuesOf(*saved).front() == 64);
    }

    void opensTheFilesOfVersion1() {
        m_window->drop({TENSORSCOPE_STORED "/workspace-1.tensorscope"});
        CHECK_TEXT(where() + " " + m_window->label("noteText"), "compare: mm Look at this tile");
        CHECK_CONTAINS(m_window->label("pairHints"), "rows 8 to 11, columns 12 to 15");
        QVERIFY(m_window->find<Heatmap>("differenceMap").content().overview);
        const std::vector<Index>& counts = m_window->find<HistogramPlot>("savedValues").series().at(0).counts;
        QCOMPARE(std::reduce(counts.begin(), counts.end()), 1024);
        QVERIFY(m_window->find<HistogramPlot>("savedValues").xAxis().range.high > 7);
        QVERIFY(m_window->session().problems().all().empty());
    }
};

const Registered<InvestigationTest> registered;

} // namespace ts::test::investigation_test

#include "InvestigationTest.moc"
