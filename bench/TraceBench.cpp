// A trace of ten million events, and one of a tenth as many, in the real window. It writes 2.4 GB of temporary files.
#include "app/gui/trace/TracePage.h"
#include "bench/Benchmarks.h"
#include "core/base/InputFile.h"
#include "core/base/OutputFile.h"

#include <QPainter>
#include <QTest>
#include <fmt/format.h>

namespace ts::bench::trace {
namespace {

/// A module, an op, a launch and a kernel for each call, laid out as Kineto does.
std::string writeTrace(const std::string& path, int calls) {
    OutputFile file(OutputGuard().claim(path));
    const auto event = [&](const char* category, const std::string& name, int pid, double start, double duration,
                           const std::string& arguments) {
        file.write(fmt::format("  {{\n    \"ph\": \"X\", \"cat\": \"{}\", \"name\": \"{}\", \"pid\": {}, \"tid\": 7,\n"
                               "    \"ts\": {:.3f}, \"dur\": {:.3f},\n    \"args\": {{{}}}\n  }},\n",
                               category, name, pid, start, duration, arguments));
    };
    file.write("{\"traceEvents\": [\n");
    for (int call = 1; call <= calls; ++call) {
        event("python_function", fmt::format("nn.Module: Linear_{}", call % 200), 9, 5e9 + 50.0 * call, 40,
              fmt::format(R"("Python id": {})", call));
        event(
            "cpu_op", fmt::format("aten::op{}", call % 60), 9, 5e9 + 50.0 * call + 2, 30,
            fmt::format(
                R"("External id": {}, "Input type": ["c10::Half", "c10::Half"], "Input Dims": [[8, 4096], [4096, 4096]])",
                call));
    }
    for (int call = 1; call <= calls; ++call) {
        const std::string ids = fmt::format(R"("External id": {0}, "correlation": {0})", call);
        event("cuda_runtime", "cudaLaunchKernel", 9, 5e9 + 50.0 * call + 9, 6, ids);
        event(
            "kernel", fmt::format("void gemm<128, 64, {}>(Params)", call % 90), 0, 5e9 + 50.0 * call + 20,
            5 + call % 37,
            ids +
                R"(, "device": 0, "stream": 7, "registers per thread": 128, "grid": [64, 1, 1], "block": [256, 1, 1])");
    }
    file.write("{}]}");
    file.commit();
    return path;
}

void close(test::Window& window) {
    window.main().closeSource();
    window.settle();
}

void measureCancel(test::Window& window, const std::string& path) {
    window.drop({path}, {}, false);
    gui::JobBoard& jobs = window.session().jobs();
    while (jobs.slowest({}).value_or(gui::JobBoard::Progress{{}, 1}).fraction < 0.3)
        QTest::qWait(5);
    report("Cancel at 30%, until its threads have stopped", "", 1, [&](int) {
        return milliseconds([&] {
            jobs.cancelAll();
            window.restart(); // which waits for them
        });
    });
}

} // namespace

void measure(test::Window& window) {
    const std::string small = writeTrace(window.folder().path("small.json"), 250'000);
    const std::string large = writeTrace(window.folder().path("large.json"), 2'500'000);
    std::printf("%.2f GB\n", static_cast<double>(openInputFile(large)->size()) / 1e9);
    measureCancel(window, large);
    for (const std::string& path : {small, large})
        report(path == small ? "open and draw a million events" : "open and draw ten million events",
               path == small ? "" : "target 12 times that", 3, [&](int) {
                   close(window);
                   return milliseconds([&] { window.drop({path}); });
               });
    auto& timeline = window.find<gui::Timeline>();
    const gui::Chart& chart = *timeline.chart();
    for (const double share : {0.9, 1e-3, 1e-5}) {
        report(fmt::format("pan, {:.0f} events in view", share * 1e7), "target 33 ms", 100, [&](int frame) {
            const double length = chart.bounds.length() * share;
            return milliseconds([&] {
                timeline.setView({frame * length / 1000, length + frame * length / 1000});
                QApplication::processEvents();
            });
        });
    }
    timeline.fit();
    const auto pointAt = [&](int seconds) {
        return QPointF(timeline.toPixel(seconds, 0).x(), timeline.area().center().y());
    };
    report("total half of the trace", "", 3, [&](int run) {
        return milliseconds([&] { window.drag(timeline, pointAt(run + 1), pointAt(run + 63), Qt::ShiftModifier); });
    });
    report("search", "", 3,
           [&](int run) { return milliseconds([&] { window.type("traceSearch", QString::number(run)); }); });
    report("flame graph of the CPU's or the GPU's time", "", 4,
           [&](int run) { return milliseconds([&] { window.choose("traceClock", 1 - run % 2); }); });
    auto& flame = window.find<gui::FlameGraph>();
    report("zoom the flame graph", "target 16 ms", 100, [&](int frame) {
        return milliseconds([&] {
            frame % 20 == 0 ? flame.fit() : flame.zoomBy(0.8);
            QApplication::processEvents();
        });
    });
    QImage image = timeline.grab().toImage();
    report("peer: QPainter, a rectangle for each event", "", 1, [&](int) {
        QPainter painter(&image);
        return milliseconds([&] {
            for (const traces::Slice& slice : chart.trace->slices)
                painter.fillRect(QRectF(chart.timeOf(slice.start) / chart.bounds.high * image.width(), 20, 1, 14),
                                 Qt::black);
        });
    });
    reportPeakMemory("target 1536 MiB");
    window.drop({small});
    report("pan beside a trace of a million events", "target 33 ms", 100, [&](int frame) {
        const double length = timeline.limits().length() * 0.9;
        return milliseconds([&] {
            timeline.setView({frame * length / 1000, length + frame * length / 1000});
            QApplication::processEvents();
        });
    });
    report("select an event and its counterpart", "", 5,
           [&](int run) { return milliseconds([&] { timeline.select(run); }); });
}

} // namespace ts::bench::trace
