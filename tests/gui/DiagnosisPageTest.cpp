#include "app/gui/compare/ComparePage.h"
#include "app/gui/compare/PairingDialog.h"
#include "tests/gui/support/Window.h"
#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"

#include <QInputDialog>

namespace ts::test::diagnosis_page_test {

using namespace ts::gui;

class DiagnosisPageTest : public QObject {
    Q_OBJECT
    std::unique_ptr<Window> m_window;

    /// With `tile` added to a tile of 4 by 4.
    static TensorPtr values(double tile, double factor = 1) {
        std::vector<double> all = gaussian(1024, 1);
        for (std::size_t i = 0; i < all.size(); ++i)
            all[i] = all[i] * factor + (i / 128 == 2 && i % 32 / 4 == 3 ? tile : 0);
        return tensorOf({32, 32}, all);
    }
    std::string write(const std::string& name, const Tensors& tensors) {
        return m_window->folder().write(name, torchFile(tensors));
    }

private slots:
    void init() {
        m_window = std::make_unique<Window>();
        m_window->drop(
            {write("a.pt", {{"in", values(0)}, {"mm", values(0)}, {"out", values(0)}, {"old.name", values(0)}}),
             write("b.pt",
                   {{"in", values(0)}, {"mm", values(0.25)}, {"out", values(0, 1.06)}, {"new_name", values(0, 2)}})});
    }
    void cleanup() { m_window.reset(); }

    void opensOnTheOriginWithItsPlaceOutlined() {
        CHECK_TEXT(m_window->label("pairName"), "mm");
        CHECK_CONTAINS(m_window->label("origin"), "The error enters at mm: 3.");
        CHECK_CONTAINS(m_window->label("pairHints"), "rows 8 to 11, columns 12 to 15");
        QVERIFY(m_window->find<ComparePage>().view().viewport().outlines() == std::vector<CellRect>({{8, 12, 4, 4}}));
        m_window->selectLine("pairTable", 0);
        QVERIFY(m_window->find<ComparePage>().view().viewport().outlines().empty());
        m_window->click("toOrigin");
        CHECK_TEXT(m_window->label("pairName"), "mm");
    }

    void coloursTheStripByCauseBeforeAKnownGoodRun() {
        auto& strip = m_window->find<ErrorStrip>("errorStrip");
        QVERIFY(strip.bars()[1].pen == &Ink::bad && strip.bars()[2].pen == &Ink::doubtful);
        m_window->drop({write("c.pt", {{"out", values(0, 1.01)}})});
        m_window->choose("knownGood", 1);
        CHECK_CLOSE(strip.bars()[2].reference, std::sqrt(2e-4 / 2.0201), 1e-3);
        CHECK_TEXT(legendOf(strip), "introduced, inherited, no fault, known good");
    }

    void judgesByCauseUnlessToldOtherwise() {
        CHECK_CONTAINS(m_window->column("pairTable", "status"), "pass ✗ FAIL ✗ FAIL");
        m_window->session().edit([](Requests& requests) { requests.compare.judgesByCause = false; });
        m_window->settle();
        CHECK_CONTAINS(m_window->column("pairTable", "status"), "pass ✓ pass ✗ FAIL");
    }

    void excusesWhatTheKnownGoodRunHasToo() {
        m_window->drop({write("c.pt", {{"mm", values(0.2)}, {"out", values(0, 1.05)}})});
        m_window->choose("knownGood", 1);
        CHECK_CONTAINS(m_window->label("origin"), "The differences are like those of the known-good run.");
        m_window->choose("knownGood", 0);
        CHECK_CONTAINS(m_window->label("origin"), "The error enters at mm");
    }

    void pairsByHand() {
        m_window->selectLine("pairTable", 3);
        m_window->click("pairByHand");
        m_window->find<QInputDialog>().accept();
        m_window->settle();
        CHECK_TEXT(m_window->column("pairTable", "target_name"), "in mm out new_name");
    }

    void countsMatchesWhileTheMapIsTypedAndSavesIt() {
        m_window->press(Qt::Key_M, Qt::ControlModifier);
        const auto type = [this](const char* text) {
            m_window->find<QPlainTextEdit>("nameMap").setPlainText(text);
            m_window->settle();
            return m_window->label("pairingCount");
        };
        CHECK_CONTAINS(type(""), "3 paired");
        CHECK_CONTAINS(type("\nold( => new"), "line 2");
        CHECK_CONTAINS(type("old. => new_"), "4 paired");
        m_window->click("saveMap");
        auto* name = m_window->find<QLineEdit>("fileNameEdit").window()->findChild<QLineEdit*>("fileNameEdit");
        name->setText(asText(m_window->folder().path("names.map")));
        QTest::keyClick(name, Qt::Key_Return);
        CHECK_TEXT(m_window->folder().read("names.map"), "old. => new_");
        m_window->click("applyPairing");
        CHECK_TEXT(m_window->column("pairTable", "name"), "in mm out old.name");
    }
};

const Registered<DiagnosisPageTest> registered;

} // namespace ts::test::diagnosis_page_test

#include "DiagnosisPageTest.moc"
