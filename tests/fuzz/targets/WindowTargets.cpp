// These open their input in the real window, and paint it.
#include "app/gui/shell/TableView.h"
#include "core/exchange/Hdf5Writer.h"
#include "core/results/InMemory.h"
#include "core/results/Stored.h"
#include "core/text/Unicode.h"
#include "tests/fuzz/targets/Targets.h"
#include "tests/gui/support/Window.h"
#include "tests/support/SmallRun.h"

#include <QCoreApplication>

namespace ts::fuzz {
namespace {

/// It lives as long as the application, as making one costs more than any input.
test::Window& window() {
    static test::Window* const only = [] {
        auto* made = new test::Window;
        qAddPostRoutine([] { delete &window(); });
        test::writeSmallRun(made->folder(), "a", 0);
        test::writeSmallRun(made->folder(), "b", 5);
        return made;
    }();
    return *only;
}

void paint() {
    window().settle();
    window().main().repaint();
}

} // namespace

void showWorkspace(const std::string& input) {
    const Json json = Json::parse(decodedText(input), "w.tensorscope");
    for (const Json& source : json["sources"].items())
        if (const std::string& path = source["path"].spelling();
            path.starts_with('/') || path.find("..") != std::string::npos)
            throw Error({.cause = "a fuzzer stays in its own folder"});
    if (!window().main().workspace().open(window().folder().write("w.tensorscope", input).c_str()))
        throw Error({.cause = "it is no workspace"});
    for (const gui::Page* page : window().main().pages()) {
        window().main().showPage(page->key());
        paint();
    }
}

void showWatch(const std::string& input) {
    const std::string path = window().folder().write("watch-rank0.jsonl", input);
    watch::Reader(path).update();
    window().session().sources().replaceAll({{path, {}, SourceKind::Watch, Role::Baseline}});
    window().main().showPage("watch");
    paint();
    window().clickTab("watchGroups", "Gradients");
    paint();
}

void showResult(const std::string& input) {
    using results::inMemory;
    const Index rows = std::ssize(results::parseResult(input, "result.h5").comparison.rows);
    const std::string path = window().folder().path("result.h5");
    OutputFile file(OutputGuard().claim(path));
    constexpr Index bins = results::Preview::bins;
    writeHdf5(file, {{"tensorscope_result", inMemory(DType::I64, {}, Shape{results::formatVersion})},
                     {"comparison", inMemory(DType::U8, {std::ssize(input)}, input)},
                     {"histograms/ranges", inMemory(DType::F64, {rows, 2, 2}, test::counting(rows * 4))},
                     {"histograms/counts", inMemory(DType::I64, {rows, 3, bins}, Shape(rows * 3 * bins, 1))},
                     {"heatmaps/cell", inMemory(DType::I64, {rows, 2}, Shape(rows * 2, 1))},
                     {"heatmaps/" + std::to_string(input.size() % 3),
                      inMemory(DType::F64, {2, 32, 32}, test::counting(2048))}});
    file.commit();
    window().session().sources().replaceAll({{path, {}, SourceKind::Result, Role::Baseline}});
    window().main().showPage("compare");
    paint();
    for (int line = 0; line < std::min(window().find<gui::TableView>("pairTable").rows().rowCount(), 4); ++line) {
        window().selectLine("pairTable", line);
        paint();
    }
}

} // namespace ts::fuzz
