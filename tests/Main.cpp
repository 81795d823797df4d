// `PROGRAM CLASS [ARGS…]` runs one test class; the further arguments are those of Qt Test.
#include "tests/support/Registered.h"

#include <QApplication>
#include <QTest>

#include <cstdio>

int main(int argc, char** argv) {
    const auto& classes = ts::test::testClasses();
    const auto chosen = classes.find(argc > 1 ? argv[1] : "");
    if (chosen == classes.end()) {
        std::fputs("name one of these test classes:\n", stderr);
        for (const auto& [name, make] : classes)
            std::fprintf(stderr, "  %s\n", std::string(name).c_str());
        return 2;
    }
    qputenv("QT_QPA_PLATFORM", qEnvironmentVariable("QT_QPA_PLATFORM", "offscreen").toUtf8());
    const QApplication application(argc, argv);
    QApplication::setAttribute(Qt::AA_Use96Dpi);
    return QTest::qExec(chosen->second().get(), argc - 1, argv + 1);
}
