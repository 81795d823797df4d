// The Overview of 100,000 pairs, or of two dumps that are named, and how long each gesture stalls the window.
#include "app/gui/plots/Heatmap.h"
#include "bench/Benchmarks.h"
#include "tests/support/Files.h"
#include "tests/support/Tensors.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QKeyEvent>
#include <QTabBar>
#include <QTest>
#include <QTimer>
#include <QTreeView>

namespace ts::bench::overview {

using namespace gui;

namespace {

/// 100 layers of 1,000 parts, with a fault in layer 40 that the later ones inherit.
std::string dumpOf(bool isFaulty) {
    std::vector<std::pair<std::string, std::string>> entries;
    for (std::uint64_t i = 0; i < 100'000; ++i) {
        const double error = !isFaulty ? 0 : test::gaussian(1, i).front() * (i < 40'000 ? 1e-7 : 0.05);
        entries.emplace_back("model.layers." + std::to_string(i / 1000) + ".part" + std::to_string(i % 1000 / 10) +
                                 "x.out" + std::to_string(i % 10) + "x",
                             test::opcodes::numpyArray(*test::tensorOf({2, 2}, {1, 2, 3, 4 + error})));
    }
    return test::pickled(test::opcodes::dict(entries));
}

/// The longest time for which the window takes no event, from a gesture until the work that it starts is done.
double longestStall(test::Window& window, const std::function<void()>& gesture) {
    double longest = 0;
    QElapsedTimer since;
    const auto tick = [&] {
        longest = std::max(longest, static_cast<double>(since.nsecsElapsed()) / 1e6);
        since.start();
    };
    QTimer pulse;
    QObject::connect(&pulse, &QTimer::timeout, tick);
    pulse.start(1);
    since.start();
    gesture();
    window.settle();
    tick();
    return longest;
}

} // namespace

void measure(test::Window& window) {
    const QStringList arguments = QApplication::arguments();
    const std::vector paths =
        arguments.size() == 4
            ? std::vector{arguments[2].toStdString(), arguments[3].toStdString()}
            : std::vector{window.folder().write("a.pkl", dumpOf(false)), window.folder().write("b.pkl", dumpOf(true))};
    const auto stalls = [&](const std::string& what, int runs, const std::function<void(int)>& gesture) {
        report("longest stall: " + what, "target 50 ms", runs,
               [&](int run) { return longestStall(window, [&] { gesture(run); }); });
    };
    stalls("drop, until the verdict", 1, [&](int) { window.drop(paths, {}, false); });

    auto& tabs = window.find<QTabBar>("viewTabs");
    auto& matrix = window.find<Heatmap>("partMatrix");
    report("the Overview, from its tab to its picture", "target 100 ms", 9, [&](int) {
        tabs.setCurrentIndex(1);
        window.settle();
        return milliseconds([&, before = matrix.content().overview] {
            tabs.setCurrentIndex(0);
            while (matrix.content().overview == before)
                QApplication::processEvents(QEventLoop::WaitForMoreEvents);
            QApplication::processEvents();
        });
    });
    report("peer: QImage scaling as many cells, with no axes", "", 9, [&](int) {
        QImage cells(static_cast<int>(matrix.xAxis().range.length()), static_cast<int>(matrix.yAxis().range.length()),
                     QImage::Format_RGB32);
        return milliseconds([&] {
            cells.fill(Qt::gray);
            cells = cells.scaled(matrix.area().size(), Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
        });
    });
    const QPoint centre = matrix.area().center();
    stalls("click a cell", 15,
           [&](int run) { QTest::mouseClick(&matrix, Qt::LeftButton, {}, centre + QPoint(7, 9) * (run - 7)); });
    stalls("hover", 15, [&](int run) { window.hover(matrix, centre + QPoint(3, 2) * run); });
    stalls("zoom", 10, [&](int run) { window.wheel(matrix, centre, run < 5 ? 1 : -1); });
    stalls("colour by cause, or by error", 6, [&](int run) { window.choose("overviewColour", 1 - run % 2); });
    stalls("show the origin", 3, [&](int) { window.click("toOrigin"); });
    stalls("change the view", 21, [&](int run) { tabs.setCurrentIndex(run % tabs.count()); });
    for (int view = 0; view < tabs.count(); ++view) {
        tabs.setCurrentIndex(view);
        window.settle();
        stalls("next line of the tree, in " + tabs.tabText(view).toStdString(), 15,
               [&](int) { QTest::keyClick(&window.find<QTreeView>("moduleTree"), Qt::Key_Down); });
    }
    stalls("filter", 8, [&](int run) {
        window.find<QLineEdit>("filter").setText(QStringList{"e", "layers.12", "*.7?.*3*", ""}[run % 4]);
    });
    stalls("tree or table", 5, [&](int) { window.click("showTable"); });
    auto& table = window.find<TableView>("pairTable");
    stalls("sort the table", 6, [&](int run) {
        table.sortByColumn(*table.rows().columnOf(run < 3 ? "name" : "rel_error"), static_cast<Qt::SortOrder>(run % 2));
    });
    stalls("swap, until the verdict", 5, [&](int) { window.session().sources().swap(); });
    stalls("reload, until the verdict", 3, [&](int) { window.session().sources().reloadAll(); });
    stalls("open Ctrl+K", 1, [&](int) { window.click("find"); });
    stalls("type in Ctrl+K", 8, [&](int run) {
        window.find<QLineEdit>("finderText").setText(QStringList{"l", "99 x", "none such", "7 proj"}[run % 4]);
    });
    reportPeakMemory("");
}

} // namespace ts::bench::overview
