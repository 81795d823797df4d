#include "app/gui/curves/CurvesPage.h"
#include "tests/gui/support/Window.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/TrainingLog.h"

#include <QMimeData>

#include <fstream>

namespace ts::test::curves_page_test {

using namespace ts::gui;

class CurvesPageTest : public QObject {
    Q_OBJECT
    static constexpr int steps = 20'000;
    std::unique_ptr<Window> m_window;

    const std::vector<CurvePlot*>& plots() { return m_window->find<FigureView>().plots(); }
    QTreeWidgetItem* item(int run, int series) { return m_window->find<SeriesTree>().topLevelItem(run)->child(series); }
    void tick(int run, int series) {
        item(run, series)->setCheckState(0, Qt::Checked);
        m_window->settle();
    }
    /// Whether the target's colour is within two pixels of a point.
    bool showsTargetAt(double x, double y) {
        CurvePlot& plot = *plots().front();
        const QImage near = plot.grab(QRect(plot.toPixel(x, y).toPoint() - QPoint(2, 2), QSize(5, 5))).toImage();
        for (int pixel = 0; pixel < 25; ++pixel)
            if (near.pixel(pixel % 5, pixel / 5) == Ink(plot.palette()).target.rgb())
                return true;
        return false;
    }

private slots:
    void init() {
        m_window = std::make_unique<Window>();
        const auto broken = [](int step) {
            return step == 5000 ? 9 : step == 17'000 ? 5 : step < 15'000 ? 1 : std::nan("");
        };
        m_window->drop({m_window->folder().write("a.jsonl", trainingLog(0, steps, [](int) { return 1; })),
                        m_window->folder().write("b.jsonl", trainingLog(0, steps, broken))});
    }
    void cleanup() { m_window.reset(); }

    void opensOnTheLossAndSaysWhatBroke() {
        QVERIFY(plots().size() == 1 && plots().front()->isVisible());
        CHECK_TEXT(legendOf(*plots().front()), "a.jsonl, b.jsonl, spike, NaN or Inf, divergence");
        CHECK_CONTAINS(m_window->label("curvesVerdict"), "b.jsonl: loss turns NaN at step 15000");
        CHECK_TEXT(m_window->column("eventTable", "kind"), "spike divergence nonfinite spike");
    }

    void saysWhereFiniteRunsPart() {
        m_window->restart();
        m_window->drop(
            {m_window->folder().path("a.jsonl"),
             m_window->folder().write("c.jsonl", trainingLog(0, 999, [](int step) { return step < 500 ? 1 : 2; }))});
        CHECK_CONTAINS(m_window->label("curvesVerdict"), "The runs part in loss at step 500");
    }

    void showsWhatARestartDropped() {
        m_window->restart();
        const auto broken = [](int step) { return step == 2800 ? 9 : step < 2900 ? 1 : std::nan(""); };
        m_window->drop({m_window->folder().write("c.jsonl", trainingLog(0, 3000, broken) +
                                                                trainingLog(2000, 2500, [](int) { return 1; }))});
        CHECK_CONTAINS(m_window->label("curvesVerdict"), "loss turns NaN at step 2900, before a restart");
        CHECK_TEXT(m_window->column("eventTable", "kind"), "restart restart dropped spike dropped nonfinite");
        CHECK_TEXT(legendOf(*plots().front()), "c.jsonl, spike, restart, NaN or Inf, dropped by a restart");
        m_window->selectLine("eventTable", 2);
        const CurvePlot& plot = *plots().front();
        QVERIFY(plot.xAxis().range.contains(2800) && plot.xAxis().range.length() < 1000 &&
                plot.yAxis().range.contains(9));
    }

    void hidesNoPointAtAnyZoom() {
        QVERIFY(showsTargetAt(17'000, 5) && !showsTargetAt(17'000, 3) && !showsTargetAt(16'000, 1));
        m_window->hover(*plots().front(), plots().front()->toPixel(5000, 5));
        for (int zoom = 0; zoom < 3; ++zoom) {
            QVERIFY(showsTargetAt(5000, 8));
            m_window->wheel(*plots().front(), plots().front()->toPixel(5000, 5), 3);
        }
    }

    void sharesZoomAndCursor() {
        tick(0, 1);
        QCOMPARE(plots().size(), 2);
        m_window->wheel(*plots()[0], plots()[0]->area().center(), 3);
        const Interval zoomed = plots()[1]->xAxis().range;
        QVERIFY(zoomed == plots()[0]->xAxis().range && zoomed.length() < steps);
        m_window->drag(*plots()[1], plots()[1]->area().center(), plots()[1]->area().center() - QPoint(50, 0));
        QVERIFY(plots()[0]->xAxis().range.low > zoomed.low);
        m_window->hover(*plots()[0], plots()[0]->area().center());
        CHECK_TEXT(legendOf(*plots()[1]), "a.jsonl  0.1");
    }

    void jumpsToAnEvent() {
        m_window->selectLine("eventTable", 0);
        QVERIFY(plots()[0]->xAxis().range.contains(5000) && plots()[0]->xAxis().range.length() < 1000);
        CHECK_CONTAINS(legendOf(*plots()[0]), "b.jsonl  9");
    }

    void overlaysADroppedSeries() {
        const std::unique_ptr<QMimeData> mime(m_window->find<SeriesTree>().mimeData({item(1, 1)}));
        const QPoint at = plots()[0]->geometry().center();
        QDragEnterEvent enter(at, Qt::CopyAction, mime.get(), Qt::LeftButton, {});
        QDropEvent drop(at, Qt::CopyAction, mime.get(), Qt::LeftButton, {});
        QApplication::sendEvent(&m_window->find<FigureView>(), &enter);
        QApplication::sendEvent(&m_window->find<FigureView>(), &drop);
        m_window->settle();
        QVERIFY(plots().size() == 1 && plots()[0]->pane().traces.size() == 3);
        QCOMPARE(item(1, 1)->checkState(0), Qt::Checked);
    }

    void followsItsControls() {
        m_window->type("seriesFilter", "lr");
        QVERIFY(item(0, 0)->isHidden() && !item(0, 1)->isHidden());
        m_window->click("logY");
        QCOMPARE(plots()[0]->yAxis().scale, Axis::Scale::Log);
        m_window->choose("xAxis", 2);
        QVERIFY(plots()[0]->xAxis().range.contains(333) && !plots()[0]->xAxis().range.contains(350));
        m_window->find<QSlider>("smoothing").setValue(90);
        m_window->settle();
        QCOMPARE(plots()[0]->pane().traces[0].smoothed->y(), std::vector<double>(steps, 1));
    }

    void followsAGrowingFile() {
        std::ofstream(m_window->folder().path("a.jsonl"), std::ios::app)
            << trainingLog(steps, 2 * steps, [](int) { return 2; }) << R"({"step": 9)";
        m_window->find<CurvesPage>().runs().poll();
        m_window->settle();
        QVERIFY(plots()[0]->xAxis().range.contains(2 * steps - 1));
        CHECK_TEXT(item(0, 0)->text(1), "2.000");
    }

    void exportsEveryPoint() {
        m_window->press(Qt::Key_E, Qt::ControlModifier);
        m_window->answer(asText(m_window->folder().path("points.csv")));
        QCOMPARE(std::ranges::count(m_window->folder().read("points.csv"), '\n'), 2 * steps + 1);
    }

    void offersOpenPifPafsFigures() {
        m_window->drop({m_window->folder().write("p.log", openPifPafLog(300))});
        m_window->choose("preset", m_window->find<QComboBox>("preset").findText("train-loss"));
        QVERIFY(plots().size() == 1 && plots()[0]->isLog());
        QCOMPARE(plots()[0]->pane().traces.at(0).curve.band.size(), 59);
    }
};

const Registered<CurvesPageTest> registered;

} // namespace ts::test::curves_page_test

#include "CurvesPageTest.moc"
