// The Accuracy page on two logs of a million records each. It needs 320 MB in TMPDIR.
#include "app/gui/tensorplots/RangePlot.h"
#include "bench/Benchmarks.h"
#include "core/base/SplitMix.h"
#include "tests/support/PrecisionLog.h"

#include <QApplication>
#include <QLineEdit>
#include <QScrollBar>
#include <QSortFilterProxyModel>
#include <QThread>

#include <fstream>

namespace ts::bench::accuracy {
namespace {

std::string writeLog(const std::string& path, const char* dtype) {
    std::ofstream file(path);
    for (std::uint64_t i = 0; i < 1'000'000; ++i) {
        const double size = std::exp2(static_cast<double>(splitMix(1, i) % 4000) / 100 - 23);
        file << test::Logged{"op" + std::to_string(i % 40) + (i % 3 == 0 ? "_grad" : ""),
                             "linear_" + std::to_string(i % 900) + ".tmp_0", size, -size / 3, dtype}
                    .line();
    }
    return path;
}

/// Prints how long a change takes to show, and the longest that the window could not answer meanwhile.
template <class Act> void reportChange(test::Window& window, const std::string& what, Act act) {
    std::vector<double> stalls;
    report(what, "", 5, [&](int run) {
        return milliseconds([&] {
            double stall = milliseconds([&] { act(run); });
            for (int quiet = 0; quiet < 3; quiet = window.session().jobs().isIdle() ? quiet + 1 : 0) {
                stall = std::max(stall, milliseconds([] { QApplication::processEvents(); }));
                QThread::msleep(1);
            }
            stalls.push_back(stall);
        });
    });
    report("    its longest stall of the window", "", 5, [&](int run) { return stalls[run]; });
}

} // namespace

void measure(test::Window& window) {
    const std::vector paths{writeLog(window.folder().path("a.log"), "fp32"),
                            writeLog(window.folder().path("b.log"), "fp16")};
    report("drop to table", "", 1, [&](int) { return milliseconds([&] { window.drop(paths); }); });

    auto& table = window.find<gui::TableView>("accuracyTable");
    auto& plot = window.find<gui::RangePlot>("rangePlot");
    const auto frame = [](auto act) {
        return milliseconds([&] {
            act();
            QApplication::processEvents();
        });
    };
    report("scroll frame", "target 33 ms", 50,
           [&](int run) { return frame([&] { table.verticalScrollBar()->setValue(run * 19'999); }); });
    report("zoom frame of the plot", "target 33 ms", 40,
           [&](int run) { return frame([&] { plot.zoomBy(run < 20 ? 0.7 : 1 / 0.7); }); });
    reportChange(window, "loss scale",
                 [&](int run) { window.find<QLineEdit>("lossScale").setText(QString::number(2 << run)); });
    for (const std::string key : {"tensor", "fp16_max"})
        reportChange(window, "sort by " + key, [&](int run) {
            table.sortByColumn(*table.rows().columnOf(key), static_cast<Qt::SortOrder>(run % 2));
        });
    reportChange(window, "filter",
                 [&](int run) { window.find<QLineEdit>("accuracyFilter").setText(run % 2 == 0 ? "" : "_12"); });
    reportPeakMemory("");
    report("peer: QSortFilterProxyModel, sort by fp16_max", "", 1, [&](int) {
        QSortFilterProxyModel proxy;
        proxy.setSourceModel(&table.rows());
        return milliseconds([&] {
            proxy.sort(*table.rows().columnOf("fp16_max"));
            proxy.rowCount();
        });
    });
}

} // namespace ts::bench::accuracy
