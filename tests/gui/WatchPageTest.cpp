#include "app/gui/watch/WatchPage.h"
#include "tests/gui/support/Window.h"
#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/Pdf.h"
#include "tests/support/Program.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"
#include "tests/support/WatchText.h"

#include <QRegularExpression>
#include <QScrollBar>

#include <filesystem>
#include <fstream>

namespace ts::test::watch_page_test {

using namespace ts::gui;
using namespace watch_text;

class WatchPageTest : public QObject {
    Q_OBJECT
    static constexpr std::size_t stem = 0;
    static constexpr std::size_t up = 1;
    static constexpr std::size_t head = 2;
    static constexpr std::size_t upGradient = 3;
    std::unique_ptr<Window> m_window;

    PeakMap& map() { return m_window->find<PeakMap>(); }
    PeakCurve& curve() { return m_window->find<PeakCurve>(); }
    QString where() { return m_window->main().currentPage().key() + ": " + m_window->main().currentPage().subject(); }
    QRgb colourOf(std::size_t tensor, Index at) { return colourAt(map(), *map().centreOf(tensor, at)).rgb(); }
    void open(const std::string& text, const std::string& name = "w") {
        const Scratch& folder = m_window->folder();
        folder.write(name + "/watch-rank0.jsonl", text);
        folder.write(name + "/kept/mask.npy", npyFile(*tensorOf({2}, {0, -infinity})));
        folder.write(name + "/kept/up.input.npy", npyFile(*tensorOf({2, 3}, counting(6))));
        folder.write(name + "/kept/up.npy", npyFile(*tensorOf({2, 3}, {1, 2, 3, 4, 5, -infinity})));
        m_window->drop({folder.path(name)});
    }
    void append(const std::string& text) {
        std::ofstream(m_window->folder().path("w/watch-rank0.jsonl"), std::ios::app) << text;
    }

private slots:
    void init() { m_window = std::make_unique<Window>(); }
    void cleanup() { m_window.reset(); }

    void opensOnTheOrigin() {
        open(climb(0, 80) + ending());
        CHECK_TEXT(where(), "watch: up");
        CHECK_TEXT(m_window->label("watchVerdict"), "Step 70: up overflows.");
        CHECK_TEXT(m_window->column("watchTable", "name"), "up stem head up.grad up.weight.grad");
        CHECK_TEXT(legendOf(map()), "origin, growing, Inf, NaN");
        CHECK_TEXT(legendOf(curve()), "climb, limit of f16, 65504, Inf, origin's step");
        CHECK_TEXT(legendOf(m_window->find<ScaleCurve>()), "skipped steps: 11");
        QVERIFY(colourOf(up, 75) == ColourScale::positiveInfColour && colourOf(head, 75) == ColourScale::nanColour);
        QCOMPARE(map().colours().range.high, 65504.0);
        QCOMPARE(colourOf(stem, 30), Colourer(map().colours())(2));
    }

    void followsAScaleThatCollapses() {
        std::string text = header() + tensor("up");
        for (int number = 0; number <= 76; ++number)
            text += step(number, {1}, std::ldexp(1, 16 - number), true);
        open(text);
        const ScaleCurve& scale = m_window->find<ScaleCurve>();
        CHECK_CONTAINS(scale.title(), "falls as far as 8.7e-19");
        QVERIFY(scale.yAxis().range.contains(0x1p-60) && scale.yAxis().range.contains(0x1p16));
    }

    void showsGradientsWithoutTheScale() {
        open(climb(0, 80));
        m_window->clickTab("watchGroups", "Gradients");
        CHECK_TEXT(where(), "watch: up.grad");
        QVERIFY(colourOf(upGradient, 10) == ColourScale::leftOutColour &&
                colourOf(upGradient, 75) == ColourScale::nanColour);
        CHECK_CONTAINS(curve().dataText(), "9\t9\t0.125\n10\t10\tinf\n11\t11\t0.25\n");
    }

    void losesNoSpikeInALongRun() {
        const auto valuesOf = [](int at) {
            return std::vector{at == 7777 ? 60'000.0 : 1, at == 19'999 ? std::nan("") : 1};
        };
        open(header() + tensor("a") + tensor("b") + steps(0, 20'000, valuesOf));
        m_window->main().resize(1366, 768);
        m_window->settle();
        const QImage image = map().grab().toImage();
        const auto rowHas = [&](std::size_t row, QRgb colour) {
            for (int x = map().area().left(); x <= map().area().right(); ++x)
                if (image.pixel(x, qRound(map().centreOf(row, 0)->y())) == colour)
                    return true;
            return false;
        };
        QVERIFY(rowHas(0, Colourer(map().colours())(60'000)));
        QVERIFY(rowHas(1, ColourScale::nanColour));
    }

    void selectsFiltersAndZoomsTogether() {
        open(climb(0, 80));
        m_window->click(map(), *map().centreOf(stem, 20));
        CHECK_TEXT(curve().title(), "stem");
        m_window->press(Qt::Key_Down);
        CHECK_TEXT(where(), "watch: up");
        m_window->wheel(curve(), curve().area().center(), 3);
        QVERIFY(map().xAxis().range == curve().xAxis().range && map().xAxis().range.length() < 40);
        QVERIFY(curve().yAxis().range.low > 300);
        QVERIFY(map().area().left() == curve().area().left() && map().area().right() == curve().area().right());
        m_window->type("watchFilter", "head");
        QVERIFY(!map().centreOf(up, 40) && map().centreOf(head, 40));
        m_window->press(Qt::Key_J, Qt::ControlModifier);
        QVERIFY(map().centreOf(up, 70));
        m_window->press(Qt::Key_Left, Qt::AltModifier);
        CHECK_TEXT(m_window->column("watchTable", "name"), "head");
    }

    void leadsToTheKeptTensorsAndBack() {
        const Tensors other{{"x", tensorOf({2}, {1, 2})}};
        m_window->drop(
            {m_window->folder().write("a.pt", torchFile(other)), m_window->folder().write("b.pt", torchFile(other))});
        open(climb(0, 80));
        for (const bool byRing : {true, false}) {
            byRing ? m_window->click(map(), *map().centreOf(up, 70)) : m_window->click("toKept");
            CHECK_TEXT(where(), "compare: up");
            QVERIFY(m_window->main().currentPage().state()["cell"] == Json::list({1, 2}));
            QCOMPARE(m_window->session().sources().all().size(), 4U);
            m_window->press(Qt::Key_Left, Qt::AltModifier);
            CHECK_TEXT(where(), "watch: up");
        }
    }

    void showsWhatTheLatestRunHasKept() {
        open(climb(0, 80));
        m_window->click("toKept");
        m_window->press(Qt::Key_Left, Qt::AltModifier);
        const Scratch& folder = m_window->folder();
        std::filesystem::remove_all(folder.path("w/kept"));
        folder.write("w/kept/fc.npy", npyFile(*tensorOf({2}, {1, infinity})));
        folder.write("w/watch-rank0.jsonl",
                     header() + tensor("fc") + step(0, {infinity}) + finding(0, "fc", "forward", "kept"));
        QTRY_VERIFY_WITH_TIMEOUT(m_window->label("watchVerdict").startsWith("Step 0"), 60'000);
        m_window->click("toKept");
        CHECK_TEXT(where(), "compare: fc");
    }

    void tellsAnEncodersLayersFromADecoders() {
        std::string text = header();
        for (int at = 0; at < 24; ++at)
            text += tensor((at < 12 ? "encoder.block.0.fc" : "decoder.block.0.fc") + std::to_string(at));
        const std::string picture = m_window->folder().path("map.pdf");
        open(text + step(0, std::vector(24, 1.0)));
        QCOMPARE(run({"watch", m_window->folder().path("w"), "--png", picture}).status, 0);
        QVERIFY(pdfPages(picture).front().contains(QRegularExpression(R"(decoder\.block\.0(?!\.))")));
    }

    void followsALiveRun() {
        open("");
        CHECK_TEXT(m_window->label("watchVerdict"), "Nothing has been watched yet.");
        append(climb(0, 8));
        QTRY_VERIFY_WITH_TIMEOUT(m_window->label("watchExtent").startsWith("8 steps"), 60'000);
        m_window->click(map(), *map().centreOf(head, 3));
        append(climb(8, 60));
        QTRY_VERIFY_WITH_TIMEOUT(m_window->label("watchVerdict").contains("up climbs"), 60'000);
        QVERIFY(where() == "watch: head" && map().xAxis().range == (Interval{0, 60}));
        m_window->wheel(map(), map().area().center(), 2);
        m_window->drag(map(), map().area().center(), map().area().center() - QPoint(map().area().width(), 0));
        const double length = map().xAxis().range.length();
        append(climb(60, 72) + ending());
        QTRY_VERIFY_WITH_TIMEOUT(m_window->find<QToolButton>("toKept").isVisible(), 60'000);
        QCOMPARE(map().xAxis().range.high, 72.0);
        QCOMPARE(map().xAxis().range.length(), length);
        QVERIFY(!m_window->label("watchExtent").contains("still going"));
    }

    void keepsThePlaceInTheListWhileTheRunGoesOn() {
        std::string text = header();
        for (int at = 0; at < 300; ++at)
            text += tensor("layers." + std::to_string(at));
        open(text + step(0, std::vector(300, 1.0)));
        QScrollBar& bar = *m_window->find<TableView>("watchTable").verticalScrollBar();
        bar.setValue(150);
        append(step(1, std::vector(300, 1.0)));
        QTRY_VERIFY_WITH_TIMEOUT(m_window->label("watchExtent").startsWith("2 steps"), 60'000);
        m_window->settle();
        QCOMPARE(bar.value(), 150);
    }

    void keepsItsViewAndNotesInAWorkspace() {
        open(climb(0, 80));
        open(climb(0, 30), "second");
        CHECK_CONTAINS(m_window->label("watchExtent"), "30 steps");
        m_window->clickTab("watchGroups", "Parameter gradients");
        m_window->choose("watchColouring", 1);
        m_window->wheel(map(), map().area().center(), 2);
        m_window->press(Qt::Key_N, Qt::ControlModifier);
        m_window->answer("steady");
        const Json state = m_window->main().currentPage().state();
        const std::string path = m_window->folder().path("w.tensorscope");
        m_window->press(Qt::Key_S, Qt::ControlModifier);
        m_window->answer(QString::fromStdString(path));
        m_window->restart();
        m_window->drop({path});
        CHECK_TEXT(where(), "watch: up.weight.grad");
        QVERIFY(m_window->main().currentPage().state() == state);
        CHECK_TEXT(m_window->session().notes().find("watch", "up.weight.grad")->text, "steady");
        QCOMPARE(run({"report", path, "-o", m_window->folder().path("r.pdf")}).status, 0);
        const QString pages = pdfPages(m_window->folder().path("r.pdf")).join(' ');
        CHECK_CONTAINS(pages.section("Note on up.weight.grad steady", 1), "Gradients of the parameters");
    }

    void saysWhatItNeedsOnceTheRunIsClosed() {
        open(climb(0, 80));
        m_window->press(Qt::Key_W, Qt::ControlModifier);
        CHECK_CONTAINS(m_window->main().currentPage().lack(), "tensorscope.watch(model");
        CHECK_TEXT(where(), "watch: ");
    }
};

const Registered<WatchPageTest> registered;

} // namespace ts::test::watch_page_test

#include "WatchPageTest.moc"
