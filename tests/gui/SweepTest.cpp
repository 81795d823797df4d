#include "app/gui/curveplots/RunLook.h"
#include "app/gui/curves/CurvesPage.h"
#include "tests/gui/support/Window.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/TrainingLog.h"

namespace ts::test::sweep_test {

using namespace ts::gui;

/// Twelve runs, of which run n has the loss n + 1, and run 4 spikes.
class SweepTest : public QObject {
    Q_OBJECT
    static constexpr int runs = 12;
    std::unique_ptr<Window> m_window;

    const std::vector<CurvePlot*>& plots() { return m_window->find<FigureView>().plots(); }
    RunLegend& legend() { return m_window->find<RunLegend>(); }
    /// The share of a stretch of a run's loss that has the run's full colour.
    double inkOf(std::size_t run) {
        CurvePlot& plot = *plots().front();
        const QImage image = plot.grab().toImage();
        const QPoint start = plot.toPixel(100, static_cast<double>(run) + 1).toPoint();
        const QColor colour = curveColour(plot.pane().traces[run].colour, Ink(plot.palette()));
        int inked = 0;
        for (int x = 0; x < 100; ++x)
            inked += std::ranges::any_of(std::array{-1, 0, 1},
                                         [&](int y) { return image.pixelColor(start + QPoint(x, y)) == colour; });
        return inked / 100.0;
    }

    /// The grey of the same luminance, from 0 to 255.
    static double greyOf(const QColor& colour) {
        const auto linear = [](double part) { return std::pow(part, 2.2); };
        return 255 * std::pow(0.2126 * linear(colour.redF()) + 0.7152 * linear(colour.greenF()) +
                                  0.0722 * linear(colour.blueF()),
                              1 / 2.2);
    }

private slots:
    void init() {
        m_window = std::make_unique<Window>();
        for (int run = 0; run < runs; ++run)
            m_window->folder().write(
                "sweep/llama135m_cosine_warmup200_seed" + std::to_string(10 + run) + "/train.jsonl",
                trainingLog(0, 1000, [run](int step) { return run == 4 && step == 700 ? 90 : run + 1; }));
        m_window->drop({m_window->folder().path("sweep")});
    }
    void cleanup() { m_window.reset(); }

    void opensAPlotForEachMetricUnderOneLegend() {
        QVERIFY(plots().size() == 2 && plots()[0]->title() == "loss" && plots()[1]->title() == "lr");
        QVERIFY(plots()[1]->pane().traces.size() == runs && legend().isVisible() && legend().count() == runs);
        QVERIFY(legend().rect().contains(legend().boxOf(runs - 1)));
        CHECK_TEXT(legend().labelOf(3) + " " + legend().valueOf(3) + " " + legend().heading(),
                   "seed13 4.000 last loss");
        CHECK_TEXT(legendOf(*plots()[0]), "spike");
        CHECK_TEXT(m_window->column("eventTable", "run"), "seed14");
    }

    void tellsTheRunsApartInGreyscale() {
        QVERIFY(inkOf(0) == 1 && inkOf(1) > 0.5 && inkOf(1) < 0.8);
        for (const bool isDark : {false, true}) {
            const Ink ink(paletteOf(isDark));
            for (std::size_t a = 0; a <= runs; ++a)
                for (std::size_t b = 0; b < a; ++b)
                    QVERIFY(!std::ranges::equal(curveDashes(a), curveDashes(b)) ||
                            std::abs(greyOf(curveColour(a, ink)) - greyOf(curveColour(b, ink))) >= 35);
        }
    }

    void drawsANoisyRunAsItsMeanUntilItIsZoomed() {
        m_window->restart();
        for (const char* name : {"a", "b", "c"})
            m_window->folder().write(std::string("noisy/") + name + ".jsonl",
                                     trainingLog(0, 2400, [](int step) { return step % 2 == 0 ? 1 : 3; }));
        m_window->drop({m_window->folder().path("noisy")});
        CurvePlot& plot = *plots()[0];
        const auto isPaleAt = [&](double value) {
            const QColor colour = colourAt(plot, plot.toPixel(plot.xAxis().valueAt(0.47), value));
            return colour != Ink(plot.palette()).paper && colour.lightness() > 200;
        };
        QVERIFY(plot.isLog() && isPaleAt(1.3) && isPaleAt(2.7) && !isPaleAt(2));
        QVERIFY(!plots()[1]->pane().traces[0].pooled);
        m_window->wheel(plot, plot.area().center(), 6);
        QVERIFY(!plot.drawing()->pools(plot.pane(), plot.xAxis().range));
    }

    void leavesALonePeakAboveTheAxisUntilItIsSought() {
        QVERIFY(plots()[0]->yAxis().range.contains(runs) && plots()[0]->yAxis().range.high < 20);
        m_window->selectLine("eventTable", 0);
        QVERIFY(plots()[0]->yAxis().range.contains(90));
        CHECK_TEXT(legendOf(*plots()[0]), "seed14  90.00");
    }

    void liftsTheRunUnderThePointer() {
        m_window->hover(*plots()[0], plots()[0]->toPixel(800, 2));
        QVERIFY(inkOf(1) == 1 && inkOf(0) == 0);
        CHECK_TEXT(legendOf(*plots()[1]), "seed11  0.1000");
        m_window->hover(legend(), legend().boxOf(7).center());
        QVERIFY(inkOf(7) == 1 && inkOf(1) == 0);
        QEvent leave(QEvent::Leave);
        QApplication::sendEvent(&legend(), &leave);
        QCOMPARE(inkOf(0), 1);
    }

    void pinsARunByClickOrKeyAndRemembersIt() {
        m_window->click(legend(), legend().boxOf(2).center());
        plots()[0]->setFocus();
        m_window->press(Qt::Key_Down);
        Page& page = m_window->main().currentPage();
        CHECK_TEXT(page.caption(), "Curves of loss, lr, with seed13 lifted");
        const Json state = page.state();
        m_window->click(legend(), legend().boxOf(3).center());
        QCOMPARE(inkOf(0), 1);
        page.restore(state);
        m_window->settle();
        QVERIFY(inkOf(3) == 1 && inkOf(0) == 0);
    }

    void keepsTheTicksOfASavedView() {
        m_window->main().currentPage().restore(Json::parse(R"({"ticked": [[1, "lr"]], "plots": [["lr"]]})", "view"));
        m_window->drop({m_window->folder().write("late.jsonl", trainingLog(0, 9, [](int) { return 1; }))});
        QVERIFY(plots().size() == 1 && plots()[0]->pane().traces.size() == 2);
    }

    void ticksAMetricForAllRunsAndFindsItAgain() {
        m_window->find<SeriesTree>().topLevelItem(1)->setCheckState(0, Qt::Unchecked);
        m_window->settle();
        QCOMPARE(plots().size(), 1);
        Page& page = m_window->main().currentPage();
        for (const char* name : {"lr", "seed15"})
            m_window->main().navigator().follow(page.find(NameFilter(name), 9).at(0));
        m_window->settle();
        QVERIFY(plots().size() == 2 && plots()[1]->pane().traces.size() == runs);
        CHECK_TEXT(legendOf(*plots()[1]), "seed15");
    }

    void savesTheGridWithItsLegend() {
        const std::string svg = vectorFileOf({m_window->main().exporter().pictureOf(*plots()[1])}, "grid.svg");
        for (const char* text : {">loss<", ">lr<", ">seed21<", "llama135m_cosine_warmup200_*"})
            QVERIFY2(svg.find(text) != std::string::npos, text);
    }
};

const Registered<SweepTest> registered;

} // namespace ts::test::sweep_test

#include "SweepTest.moc"
