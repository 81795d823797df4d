#include "app/gui/plots/ErrorStrip.h"
#include "app/gui/plots/Heatmap.h"
#include "app/gui/window/Banner.h"
#include "tests/gui/support/Window.h"
#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"
#include "tests/support/Xlsx.h"

#include <QAbstractItemModelTester>
#include <QClipboard>

namespace ts::test::pair_list_test {

using namespace ts::gui;

class PairListTest : public QObject {
    Q_OBJECT
    std::unique_ptr<Window> m_window;

    QString names() { return m_window->column("pairTable", "name"); }

private slots:
    void init() {
        m_window = std::make_unique<Window>();
        m_window->session().edit([](Requests& requests) { requests.compare.judgesByCause = false; });
        TableModel& model = m_window->find<TableView>("pairTable").rows();
        new QAbstractItemModelTester(&model, &model);
        const auto ending = [](double last) { return tensorOf({2, 2}, {1, 2, 3, last}); };
        const Tensors baseline{{"h.10", ending(4)}, {"h.2", ending(4)},  {"h.3", ending(4)},
                               {"h.1", ending(4)},  {"only", ending(4)}, {"shape", ending(4)}};
        const Tensors target{{"h.10", ending(4.01)},
                             {"h.2", ending(5)},
                             {"h.3", ending(notANumber)},
                             {"h.1", ending(8)},
                             {"shape", tensorOf({3}, {1, 2, 3})}};
        m_window->drop({m_window->folder().write("a.pt", torchFile(baseline)),
                        m_window->folder().write("b.pt", torchFile(target))});
    }
    void cleanup() { m_window.reset(); }

    void startsOnTheFirstFailure() {
        CHECK_TEXT(names(), "h.10 h.2 h.3 h.1 only shape");
        CHECK_TEXT(m_window->column("pairTable", "status"), "✓ pass ✗ FAIL ✗ NaN ✗ FAIL B only ✗ shape");
        CHECK_TEXT(m_window->label("pairName"), "h.2");
    }

    void sortsNamesNaturallyAndNanAsWorst() {
        m_window->clickHeader("pairTable", "name");
        CHECK_TEXT(names(), "h.1 h.2 h.3 h.10 only shape");
        m_window->clickHeader("pairTable", "rel_error");
        CHECK_TEXT(names(), "h.3 h.1 h.2 h.10 only shape");
        CHECK_TEXT(m_window->label("pairName"), "h.2");
        QCOMPARE(m_window->find<TableView>("pairTable").currentIndex().row(), 2);
        const int sorted = m_window->find<TableView>("pairTable").horizontalHeader()->sortIndicatorSection();
        m_window->selectLine("pairTable", 0);
        m_window->press(Qt::Key_Right);
        m_window->press(Qt::Key_F8);
        QCOMPARE(m_window->find<TableView>("pairTable").horizontalHeader()->sortIndicatorSection(), sorted);
        CHECK_TEXT(names(), "h.3 h.1 h.2 h.10 only shape");
    }

    void filtersByTextWildcardAndStatus() {
        m_window->type("filter", "H.1");
        CHECK_TEXT(names(), "h.10 h.1");
        m_window->choose("statusFilter", 1);
        m_window->type("filter", "h.?");
        CHECK_TEXT(names(), "h.2 h.3 h.1");
        CHECK_CONTAINS(m_window->label("rowCount"), "3 of 6");
        QCOMPARE(std::ranges::count(m_window->find<ErrorStrip>("errorStrip").bars(), true, &StripBar::faded), 3);
    }

    void selectsFromTheStripAndByKey() {
        auto& strip = m_window->find<ErrorStrip>("errorStrip");
        m_window->click(strip, {strip.toPixel(3.5, 1).x(), strip.area().bottom() - 3.0});
        CHECK_TEXT(m_window->label("pairName"), "h.1");
        m_window->press(Qt::Key_F8);
        CHECK_TEXT(m_window->label("pairName"), "shape");
        CHECK_CONTAINS(m_window->find<Heatmap>("targetMap").note(), "shapes differ");
        m_window->press(Qt::Key_F8, Qt::ShiftModifier);
        CHECK_TEXT(m_window->label("pairName"), "h.1");
    }

    void judgesAgainWithANewTolerance() {
        auto& strip = m_window->find<ErrorStrip>("errorStrip");
        m_window->click(strip, strip.toleranceLabel().center());
        m_window->answer("much");
        CHECK_CONTAINS(m_window->label("complaint"), "one number");
        m_window->answer("0.05");
        QCOMPARE(strip.tolerance(), std::sqrt(2 * 0.05));
        CHECK_TEXT(m_window->label("rowCount"), "6 of 6, 3 failed");
    }

    void copiesRowsWithTheirHeadings() {
        m_window->selectLine("pairTable", 3);
        m_window->press(Qt::Key_C, Qt::ControlModifier);
        const QStringList lines = QApplication::clipboard()->text().split('\n');
        CHECK_CONTAINS(lines.at(0), "name\tstatus");
        CHECK_CONTAINS(lines.at(1), "h.1\tfailed\t0.54433105395181");
    }

    void exportsTheRowsAsShown() {
        m_window->type("filter", "h.");
        m_window->clickHeader("pairTable", "rel_error");
        m_window->press(Qt::Key_E, Qt::ControlModifier);
        m_window->answer(asText(m_window->folder().path("review")));
        CHECK_CONTAINS(m_window->label("readout"), "4 of 6 rows");
        const XlsxSheet sheet = readXlsx(m_window->folder().path("review.xlsx")).at(0);
        QCOMPARE(sheet.rows, 5);
        CHECK_TEXT(sheet.under("name", 2).text, "h.3");
        QCOMPARE(sheet.under("max_abs_diff", 3).number, 4.0);
    }

    void reportsAnExportThatFails() {
        MainWindow& main = m_window->main();
        main.exporter().exportTo(*main.currentPage().exportTables(), m_window->folder().path("a.pt"));
        m_window->settle();
        CHECK_CONTAINS(m_window->find<Banner>().text(), "input");
        QVERIFY(m_window->folder().read("a.pt").starts_with("PK"));
    }

    void sparesTheMapAndTheWorkspace() {
        MainWindow& main = m_window->main();
        const Scratch& folder = m_window->folder();
        m_window->session().edit([&](Requests& requests) { requests.compare.map = folder.write("map.csv", "# none"); });
        QVERIFY(main.workspace().saveTo(asText(folder.path("w.tensorscope"))));
        for (const char* name : {"map.csv", "w.tensorscope"}) {
            m_window->settle();
            const std::string before = folder.read(name);
            main.exporter().exportTo(*main.currentPage().exportTables(), folder.path(name));
            m_window->settle();
            CHECK_CONTAINS(m_window->find<Banner>().text(), name + std::string(": this is one of the inputs"));
            CHECK_TEXT(folder.read(name), before);
        }
        QVERIFY(!main.workspace().saveTo(asText(folder.path("map.csv"))));
    }
};

const Registered<PairListTest> registered;

} // namespace ts::test::pair_list_test

#include "PairListTest.moc"
#include <QHeaderView>
