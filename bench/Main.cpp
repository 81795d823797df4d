// `tensorscope-bench NAME [PATH…]` runs one benchmark. The window is off screen unless QT_QPA_PLATFORM says otherwise.
#include "bench/Benchmarks.h"

#include <QApplication>

#include <map>

int main(int argc, char** argv) try {
    using namespace ts::bench;
    const std::map<std::string_view, void (*)(ts::test::Window&)> benchmarks{
        {"accuracy", accuracy::measure}, {"butterfly", butterfly::measure}, {"curves", curves::measure},
        {"heatmap", heatmap::measure},   {"pairs", pairs::measure},         {"runs", runs::measure},
        {"trace", trace::measure},       {"overview", overview::measure}};
    const auto chosen = benchmarks.find(argc >= 2 ? argv[1] : "");
    if (chosen == benchmarks.end()) {
        std::fputs("name one of these benchmarks:\n", stderr);
        for (const auto& [name, measure] : benchmarks)
            std::fprintf(stderr, "  %s\n", std::string(name).c_str());
        return 2;
    }
    qputenv("QT_QPA_PLATFORM", qEnvironmentVariable("QT_QPA_PLATFORM", "offscreen").toUtf8());
    qputenv("QT_LOGGING_RULES", "default.warning=false"); // the off-screen platform warns at every layout
    const QApplication application(argc, argv);
    ts::test::Window window;
    chosen->second(window);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
