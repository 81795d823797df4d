// The real window on two dumps that are named after the benchmark, such as those of bench/real_model.py.
#include "app/gui/plots/Heatmap.h"
#include "bench/Benchmarks.h"
#include "core/compare/Comparison.h"

#include <QApplication>
#include <QKeyEvent>

namespace ts::bench::runs {

using namespace gui;

namespace {

/// Runs the window until something holds, and then until it has been painted.
template <class Holds> void waitUntil(Holds holds) {
    while (!holds())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    QApplication::processEvents();
}

} // namespace

void measure(test::Window& window) {
    if (QApplication::arguments().size() != 4)
        throw std::runtime_error("name a baseline and a target");
    const std::vector paths{QApplication::arguments()[2].toStdString(), QApplication::arguments()[3].toStdString()};
    report("peer: the comparison with no window", "", 7, [&](int) {
        return milliseconds([&] {
            Comparison comparison =
                planComparison(openDump(paths[0]), openDump(paths[1]), window.session().requests().compare.options());
            measureAll(comparison, *cpuBackend());
        });
    });
    const auto afterDrop = [&](auto wait) {
        window.restart();
        return milliseconds([&] {
            window.drop(paths, {}, false);
            wait();
        });
    };
    report("drop to the first measured rows", "target 300 ms", 7, [&](int) {
        return afterDrop(
            [&] { waitUntil([&] { return window.label("pairStatus").contains(QRegularExpression("Pass|FAIL")); }); });
    });
    report("drop to the verdict and all plots", "", 7, [&](int) { return afterDrop([&] { window.settle(); }); });

    auto& table = window.find<TableView>("pairTable");
    const Heatmap& map = window.find<Heatmap>("differenceMap");
    window.clickTab("viewTabs", "Maps");
    window.selectLine("pairTable", 0);
    std::vector<double> toAllPlots;
    const int steps = std::min(table.model()->rowCount() - 1, 1000);
    report("next tensor, to its exact heatmaps", "target 50 ms", steps, [&](int) {
        const MapLayerPtr before = map.content().overview;
        const double drawn = milliseconds([&] {
            QKeyEvent down(QEvent::KeyPress, Qt::Key_Down, {});
            QApplication::sendEvent(&table, &down);
            waitUntil([&] {
                return (map.content().overview && map.content().overview != before) || window.session().jobs().isIdle();
            });
        });
        toAllPlots.push_back(drawn + milliseconds([&] { window.settle(); }));
        return drawn;
    });
    report("next tensor, to all its plots", "", steps, [&](int step) { return toAllPlots[step]; });
    reportPeakMemory("");
}

} // namespace ts::bench::runs
