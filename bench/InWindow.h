#pragma once

#include "bench/Timing.h"
#include "tests/gui/support/Window.h"

#include <QApplication>

namespace ts::bench {

/// The main function of a benchmark of the window, which is off screen unless QT_QPA_PLATFORM says otherwise.
inline int inWindow(int argc, char** argv, void (*measure)(test::Window&)) try {
    qputenv("QT_QPA_PLATFORM", qEnvironmentVariable("QT_QPA_PLATFORM", "offscreen").toUtf8());
    const QApplication application(argc, argv);
    test::Window window;
    measure(window);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}

} // namespace ts::bench
