#include "app/gui/plots/ColourBar.h"
#include "app/gui/plots/DensityPlot.h"
#include "app/gui/plots/Heatmap.h"
#include "app/gui/plots/HistogramPlot.h"
#include "app/gui/tensorview/StatsCard.h"
#include "tests/gui/support/Window.h"
#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"

#include <QClipboard>
#include <QSpinBox>

namespace ts::test::maps_test {

using namespace ts::gui;

class MapsTest : public QObject {
    Q_OBJECT
    std::unique_ptr<Window> m_window;

    Heatmap& map(const char* name) { return m_window->find<Heatmap>(name + QString("Map")); }

    /// Opens a pair that is equal but for the target's `changes`.
    void open(const Shape& shape, std::vector<double> values,
              const std::vector<std::pair<Coordinate, double>>& changes) {
        const std::string baseline = m_window->folder().write("a.npy", npyFile(*tensorOf(shape, values)));
        for (const auto& [coordinate, value] : changes)
            values[flatIndexOf(coordinate, shape)] = value;
        m_window->drop({baseline, m_window->folder().write("b.npy", npyFile(*tensorOf(shape, values)))});
    }

    void openSmall() { open({3, 10, 20}, counting(600), {{{1, 2, 3}, 230}, {{2, 7, 15}, 500}}); }

    Index counted() { return m_window->find<StatsCard>("statistics").entries().front().stats.count(); }

private slots:
    void init() { m_window = std::make_unique<Window>(); }
    void cleanup() { m_window.reset(); }

    void drawsEveryLoneOutlierOfALargeTensor() {
        std::vector<std::pair<Coordinate, double>> changes{{{2047, 2046}, notANumber}};
        for (Index i = 1; i < 40; ++i)
            changes.push_back({{i * 47 + 100, i * 49}, 9});
        open({2048, 2047}, std::vector<double>(2048 * 2047, 1), changes);
        CHECK_CONTAINS(m_window->label("pooling"), "1 pixel = ");
        CHECK_TEXT(legendOf(map("target")), "NaN: 1");

        const QImage picture = map("target").grab().toImage();
        const auto showsNear = [&](const Coordinate& cell, QRgb colour) {
            const QPoint centre = map("target").centreOf({cell[0], cell[1]}).toPoint();
            for (int pixel = 0; pixel < 25; ++pixel)
                if (picture.pixel(centre + QPoint(pixel % 5 - 2, pixel / 5 - 2)) == colour)
                    return true;
            return false;
        };
        for (const auto& [cell, value] : changes)
            QVERIFY2(showsNear(cell, Colourer(map("target").content().scale)(value)), toText(cell).c_str());
        m_window->hover(map("difference"), map("difference").centreOf({147, 49}));
        CHECK_CONTAINS(m_window->label("readout"), "shown for");
    }

    void startsOnTheSliceOfTheWorstElementAndReadsOutACell() {
        openSmall();
        QCOMPARE(m_window->find<QSpinBox>("index0").value(), 2);
        m_window->hover(map("baseline"), map("baseline").centreOf({7, 15}));
        CHECK_TEXT(m_window->label("readout").simplified(), "[2, 7, 15] baseline 555 target 500 target − baseline -55");
        map("baseline").setFocus();
        m_window->press(Qt::Key_Left);
        CHECK_CONTAINS(m_window->label("readout"), "[2, 7, 14]");
        m_window->press(Qt::Key_PageUp);
        m_window->press(Qt::Key_PageUp);
        CHECK_TEXT(map("difference").stamp(), "Identical");
    }

    void zoomsAndPansAllThreeAboutThePointer() {
        open({400, 400}, counting(160'000), {});
        const QPointF pointer = map("target").centreOf({100, 300});
        m_window->wheel(map("target"), pointer, 4);
        const Interval zoomed = map("baseline").xAxis().range;
        QVERIFY(zoomed.length() < 120 && map("difference").xAxis().range == zoomed);
        QVERIFY((map("target").centreOf({100, 300}) - pointer).manhattanLength() < 1);
        m_window->drag(map("target"), pointer, pointer + QPointF(30, 0));
        QVERIFY(map("baseline").xAxis().range.low < zoomed.low);
        m_window->press(Qt::Key_0, Qt::ControlModifier);
        QCOMPARE(map("baseline").xAxis().range.length(), 400);
    }

    void takesAnotherSuggestedSliceButKeepsAChosenOne() {
        gui::PairView view;
        view.setSubject({.first = tensorOf({3, 2, 2}, counting(12))});
        const auto sliceAfterSuggesting = [&view](Index slice) {
            view.suggestSlice({slice, 0, 0});
            return view.slice().boxOf(view.slice().whole()).start[0];
        };
        QCOMPARE(sliceAfterSuggesting(2), 2);
        QCOMPARE(sliceAfterSuggesting(1), 2);
        view.forgetSuggestion();
        QCOMPARE(sliceAfterSuggesting(1), 1);
        view.setSlice(view.slice().through({0, 0, 0}));
        view.forgetSuggestion();
        QCOMPARE(sliceAfterSuggesting(2), 0);
    }

    void stepsThroughTheWorstElements() {
        open({2, 300, 300}, counting(180'000), {{{0, 5, 6}, 0}, {{1, 200, 100}, 0}, {{0, 299, 299}, inf}});
        for (const char* cell : {"[0, 299, 299]", "[1, 200, 100]", "[0, 5, 6]"}) {
            m_window->click("worst");
            CHECK_CONTAINS(m_window->label("readout"), cell);
            QVERIFY(map("difference").printsValues());
        }
        m_window->press(Qt::Key_G, Qt::ControlModifier);
        m_window->answer("1, -1, 0");
        CHECK_CONTAINS(m_window->label("readout"), "[1, 299, 0]");
    }

    void poolsAcrossADimensionAndTurnsThePlane() {
        openSmall();
        m_window->click("all0");
        QCOMPARE(counted(), 600);
        QVERIFY(colourAt(map("difference"), map("difference").centreOf({2, 3})) !=
                colourAt(map("difference"), map("difference").centreOf({2, 5})));
        m_window->choose("rowAxis", 0);
        CHECK_TEXT(map("baseline").yAxis().label, "dim 0");
        QCOMPARE(map("baseline").yAxis().range.length(), 3);
    }

    void brushingAHistogramDimsTheOtherCells() {
        openSmall();
        const auto colourOf = [&](Index row) { return colourAt(map("baseline"), map("baseline").centreOf({row, 4})); };
        const std::array before{colourOf(0), colourOf(9)};
        auto& histogram = m_window->find<HistogramPlot>("valueHistogram");
        m_window->drag(histogram, histogram.toPixel(579.5, 2), histogram.toPixel(601, 2));
        CHECK_CONTAINS(m_window->find<QToolButton>("brushChip").text(), " 20 cells");
        QVERIFY(colourOf(0) != before[0] && colourOf(9) == before[1]);
        m_window->press(Qt::Key_Escape);
        QCOMPARE(colourOf(0), before[0]);
    }

    void brushesTheDensityPlotOffTheDiagonal() {
        openSmall();
        auto& density = m_window->find<DensityPlot>("densityPlot");
        m_window->drag(density, density.toPixel(540, 510), density.toPixel(570, 480));
        CHECK_CONTAINS(m_window->find<QToolButton>("brushChip").text(), ", 1 cell");
    }

    void aRegionRecountsTheHistogramsAndCopies() {
        openSmall();
        m_window->drag(map("target"), map("target").centreOf({6, 14}), map("target").centreOf({7, 15}),
                       Qt::ShiftModifier);
        QCOMPARE(counted(), 4);
        QCOMPARE(std::ranges::max(m_window->find<HistogramPlot>("differenceHistogram").series().front().counts), 3);
        m_window->press(Qt::Key_C, Qt::ControlModifier);
        CHECK_TEXT(QApplication::clipboard()->text(), "534\t535\n554\t500\n");
        m_window->click("regionChip");
        QCOMPARE(counted(), 200);
    }

    void locksTheColourRangeAndMarksTheClippedEnd() {
        openSmall();
        const auto& bar = m_window->find<ColourBar>("valueBar");
        m_window->click("lockRange");
        map("baseline").setFocus();
        m_window->press(Qt::Key_PageUp);
        QVERIFY(bar.scale()->range == (Interval{400, 599}) && bar.scale()->clipsLow);
        m_window->press(Qt::Key_L);
        QVERIFY(bar.scale()->log);
    }

    void flickersAndEnlarges() {
        openSmall();
        QTest::keyPress(&map("target"), Qt::Key_B);
        CHECK_TEXT(map("target").title(), "Baseline");
        QTest::keyRelease(&map("target"), Qt::Key_B);
        CHECK_TEXT(map("target").title(), "Target");
        QTest::mouseDClick(&map("difference"), Qt::LeftButton);
        QVERIFY(map("difference").isVisible() && !map("baseline").isVisible());
    }

    void showsAVectorAsALine() {
        open({1, 5000}, counting(5000), {{{0, 17}, -inf}});
        CHECK_TEXT(map("target").yAxis().label, "value");
        CHECK_TEXT(legendOf(map("target")), "-Inf: 1");
    }

    void showsAScalarAsText() {
        open({}, {1.5}, {{{}, 2}});
        CHECK_TEXT(map("baseline").note() + " " + map("difference").note(), "1.5 0.5");
        QVERIFY(!m_window->find<HistogramPlot>("valueHistogram").isVisible());
    }

    void saysThatATensorIsEmpty() {
        open({0, 3}, {}, {});
        CHECK_CONTAINS(map("baseline").note(), "Empty");
    }
};

const Registered<MapsTest> registered;

} // namespace ts::test::maps_test

#include "MapsTest.moc"
