// Ten runs of a million noisy points each in the real window, repaint included. Try QT_SCALE_FACTOR=2 too.
#include "app/gui/curves/FigureView.h"
#include "app/gui/curves/SeriesTree.h"
#include "bench/Benchmarks.h"
#include "tests/support/Tensors.h"
#include "tests/support/TrainingLog.h"

#include <QApplication>
#include <QPainter>

namespace ts::bench::curves {

void measure(test::Window& window) {
    constexpr int points = 1'000'000;
    std::vector<std::string> paths;
    for (int run = 0; run < 10; ++run) {
        const std::vector<double> noise = test::gaussian(points, run);
        paths.push_back(window.folder().write(
            "run" + std::to_string(run) + ".jsonl",
            test::trainingLog(0, points, [&](int step) { return 9 - std::log10(step + 10) + noise[step] / 2; })));
    }
    report("open and draw", "", 1, [&](int) { return milliseconds([&] { window.drop(paths); }); });
    auto& figure = window.find<gui::FigureView>();
    window.find<gui::SeriesTree>().topLevelItem(1)->setCheckState(0, Qt::Unchecked); // the loss gets the whole page
    window.settle();
    gui::CurvePlot& plot = *figure.plots().at(0);
    std::printf("%zu runs at scale %g\n", plot.pane().traces.size(), plot.devicePixelRatio());
    for (const double shown : {900'000, 50'000, 500}) {
        report("pan, " + std::to_string(std::lround(shown)) + " steps in view", "target 33 ms", 100, [&](int frame) {
            return milliseconds([&] {
                const double low = frame * shown / 1000;
                figure.view().set(gui::XAxis::Step, {Interval{low, low + shown}, {}});
                plot.repaint();
            });
        });
    }
    const auto frame = [](auto act) {
        return milliseconds([&] {
            act();
            QApplication::processEvents();
        });
    };
    figure.view().set(gui::XAxis::Step, {});
    report("lift another run, legend included", "target 33 ms", 100,
           [&](int run) { return frame([&] { figure.view().hover(run % 10); }); });
    figure.view().hover({});
    figure.view().set(gui::XAxis::Step, {Interval{0, 500}, {}});
    QPolygonF line;
    for (int step = 0; step < points; ++step)
        line << plot.toPixel(step * 500.0 / points, plot.pane().traces[0].line.y()[step]);
    QImage image = plot.grab().toImage();
    report("peer: QPainter, one run with a 1-pixel pen", "", 3, [&](int) {
        QPainter painter(&image);
        painter.setPen(QPen(Qt::black, 0));
        return milliseconds([&] { painter.drawPolyline(line); });
    });
    reportPeakMemory("");
}

} // namespace ts::bench::curves
