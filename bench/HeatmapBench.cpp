// The real window on a 16384 × 16384 pair, f32 against bf16, from the page cache. It needs 1.5 GiB in TMPDIR.
#include "app/gui/plots/Heatmap.h"
#include "app/gui/plots/HistogramPlot.h"
#include "bench/Benchmarks.h"
#include "core/base/InputFile.h"
#include "core/cpu/Parallel.h"
#include "tests/support/Tensors.h"

#include <QApplication>
#include <QWheelEvent>

#include <fstream>

#include <unistd.h>

namespace ts::bench::heatmap {

using namespace gui;

namespace {

constexpr Index side = 16384;

std::string writeTensor(const std::string& path, DType type) {
    const Index pool = 64 * side;
    const std::string values = test::bytesOf(*test::tensorOf({pool}, test::gaussian(pool, 1), type));
    const std::string header = R"({"w":{"dtype":")" + std::string(infoOf(type).safetensors) + R"(","shape":)" +
                               toText({side, side}) + R"(,"data_offsets":)" +
                               toText({0, side * side * static_cast<Index>(sizeOf(type))}) + "}}";
    std::string length;
    appendNumber(length, header.size());
    std::ofstream file(path, std::ios::binary);
    file << length << header;
    for (Index row = 0; row < side; ++row)
        file << std::string_view(values).substr(row * row % (pool - side) * sizeOf(type), side * sizeOf(type));
    return path;
}

void readOnly(const std::string& path) {
    constexpr std::size_t chunk = 128 << 10;
    const BytesPtr file = openInputFile(path);
    parallelFor(file->size() / chunk, [&](std::size_t i) {
        thread_local std::string buffer(chunk, '\0');
        file->read(i * chunk, chunk, buffer.data());
    });
}

/// From an event to the end of the repaint that it causes, while exact pictures are computed in the background.
double frame(QWidget& widget, QEvent&& event) {
    return milliseconds([&] {
        QApplication::sendEvent(&widget, &event);
        QApplication::processEvents();
    });
}

double mouseFrame(QWidget& widget, QEvent::Type type, QPointF at) {
    return frame(widget, QMouseEvent(type, at, at, Qt::LeftButton, Qt::LeftButton, {}));
}

void reportDrag(const char* what, QWidget& widget, QPointF from) {
    mouseFrame(widget, QEvent::MouseButtonPress, from);
    report(what, "target 33 ms", 60,
           [&](int step) { return mouseFrame(widget, QEvent::MouseMove, from + QPointF(4 + step, step)); });
    mouseFrame(widget, QEvent::MouseButtonRelease, from);
}

} // namespace

void measure(test::Window& window) {
    const std::vector paths{writeTensor(window.folder().path("a"), DType::F32),
                            writeTensor(window.folder().path("b"), DType::BF16)};
    ::sync();

    report("peer: reading both files and nothing else", "", 5,
           [&](int) { return milliseconds([&] { std::ranges::for_each(paths, readOnly); }); });
    report("drop to first heatmap", "target 1000 ms", 5, [&](int) {
        window.restart();
        return milliseconds([&] {
            window.drop(paths, {}, false);
            while (!window.find<Heatmap>("differenceMap").content().overview) // of the page that the drop shows
                QApplication::processEvents(QEventLoop::WaitForMoreEvents);
            QApplication::processEvents();
        });
    });
    window.settle();

    auto& map = window.find<Heatmap>("differenceMap");
    const QPointF centre = map.area().center();
    report("zoom", "target 33 ms", 42, [&](int step) {
        return frame(map,
                     QWheelEvent(centre, centre, {}, {0, step < 22 ? 120 : -120}, {}, {}, Qt::NoScrollPhase, false));
    });
    reportDrag("pan", map, centre);
    auto& histogram = window.find<HistogramPlot>("differenceHistogram");
    reportDrag("brush", histogram, histogram.area().center());
    report("brush, until the picture and count are exact", "", 1,
           [&](int) { return milliseconds([&] { window.settle(); }); });
    reportPeakMemory("target 600 MiB");
}

} // namespace ts::bench::heatmap
