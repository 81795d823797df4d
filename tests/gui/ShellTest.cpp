#include "app/gui/plots/Heatmap.h"
#include "app/gui/shell/Theme.h"
#include "app/gui/window/Banner.h"
#include "app/gui/window/DropZones.h"
#include "core/compute/HostBackend.h"
#include "tests/gui/support/Window.h"
#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"

#include <QTextDocument>

#include <filesystem>
#include <semaphore>

namespace ts::test::shell_test {

using namespace ts::gui;

std::string writeDump(const Window& window, const std::string& name, double value) {
    return window.folder().write(
        name, torchFile({{"same", tensorOf({2, 2}, {1, 2, 3, 4})}, {"w", tensorOf({2, 2}, {1, 2, 3, value})}}));
}

/// Holds up each diff until the test lets it go on.
class GatedKernels final : public Kernels {
public:
    void addDiff(Values x, Values y, Index first, const DiffSettings& settings, DiffSums& sums) const override {
        gate.acquire();
        gate.release();
        Kernels::addDiff(x, y, first, settings, sums);
    }
    mutable std::binary_semaphore gate{0};
};

class ShellTest : public QObject {
    Q_OBJECT
private slots:
    void opensTheExampleOnItsFirstFailure() {
        Window window;
        window.click("openExample");
        CHECK_TEXT(window.main().windowTitle(), "fp32 vs fp16 - Tensorscope");
        CHECK_TEXT(window.label("pairName"), "h.1.mlp.act, step 249");
        CHECK_CONTAINS(window.label("pairStatus"), "1 Inf");
    }

    void showsOneDumpAloneUntilASecondIsDropped() {
        Window window;
        window.drop({writeDump(window, "b.pt", 4)});
        CHECK_TEXT(window.column("pairTable", "max"), "4 4");
        CHECK_CONTAINS(window.label("origin"), "Drop a second dump to compare");
        window.drop({writeDump(window, "a.pt", 9)});
        CHECK_TEXT(window.main().windowTitle(), "b.pt vs a.pt - Tensorscope");
        CHECK_TEXT(window.label("pairName"), "w");
    }

    void givesRolesByNameOrByZone() {
        Window window;
        window.drop({writeDump(window, "run10.pt", 9), writeDump(window, "run9.pt", 4)});
        CHECK_TEXT(window.main().windowTitle(), "run9.pt vs run10.pt - Tensorscope");
        window.drop({writeDump(window, "listed.pt", 5)});
        CHECK_TEXT(window.main().windowTitle(), "run9.pt vs run10.pt - Tensorscope");
        window.drop({writeDump(window, "fixed.pt", 4)}, window.find<DropZones>().zoneOf(Role::Target).center());
        CHECK_TEXT(window.main().windowTitle(), "run9.pt vs fixed.pt - Tensorscope");
        CHECK_TEXT(window.label("rowCount"), "2 of 2, 0 failed");
    }

    void keepsTheSelectionThroughSwapAndReload() {
        Window window;
        window.drop({writeDump(window, "a.pt", 4), writeDump(window, "b.pt", 9)});
        window.selectLine("pairTable", 0);
        window.press(Qt::Key_X, Qt::ControlModifier | Qt::ShiftModifier);
        CHECK_TEXT(window.main().windowTitle(), "b.pt vs a.pt - Tensorscope");
        writeDump(window, "b.pt", 4);
        window.press(Qt::Key_F5);
        CHECK_TEXT(window.label("pairName"), "same");
        CHECK_TEXT(window.label("rowCount"), "2 of 2, 0 failed");
    }

    void choosesAStep() {
        Window window;
        for (const char* name : {"a/TP0_PP0_Rank0_pid1/Pass00000.pt", "a/TP0_PP0_Rank0_pid1/Pass00001.pt",
                                 "b/TP0_PP0_Rank0_pid1/Pass00000.pt"})
            writeDump(window, name, 4);
        writeDump(window, "b/TP0_PP0_Rank0_pid1/Pass00001.pt", 9);
        window.drop({window.folder().path("a"), window.folder().path("b")});
        CHECK_TEXT(window.label("rowCount"), "4 of 4, 1 failed");
        window.choose("stepChooser", 1);
        CHECK_TEXT(window.label("rowCount"), "2 of 2, 0 failed");
    }

    void showsABadFileInABannerAndGoesOn() {
        Window window;
        window.drop({window.folder().write("<b>cut.pt", "PK\3\4")});
        QVERIFY(window.find<Banner>().isVisible());
        CHECK_CONTAINS(window.find<Banner>().text(), "<b>cut.pt");
        CHECK_TEXT(window.find<QToolButton>("problemCount").text(), "1 problem");
        QTextDocument tip;
        tip.setHtml(window.find<QWidget>("source").toolTip());
        CHECK_CONTAINS(tip.toPlainText(), "<b>cut.pt");

        window.press(Qt::Key_W, Qt::ControlModifier);
        QVERIFY(!window.find<Banner>().isVisible());
        window.drop({writeDump(window, "a.pt", 4), writeDump(window, "b.pt", 9)});
        CHECK_TEXT(window.label("pairName"), "w");
    }

    void staysUpWhenAnOpenFileShrinks() {
        Window window;
        const TensorPtr tensor = tensorOf({300, 300}, counting(90'000));
        const std::string content = safetensorsFile({{"x", tensor}, {"y", tensor}});
        window.drop({window.folder().write("a", content), window.folder().write("b", content)});
        std::filesystem::resize_file(window.folder().path("b"), 500);
        window.selectLine("pairTable", 1);
        CHECK_CONTAINS(window.find<Heatmap>("baselineMap").note(), "Could not be read");
        QVERIFY(window.find<Banner>().isVisible());
    }

    void listsNamesFirstAndCancelsSlowWork() {
        GatedKernels kernels;
        Window window(std::make_shared<HostBackend>(kernels, runSerially));
        const auto letGo = qScopeGuard([&] { kernels.gate.release(); });
        window.drop({writeDump(window, "a.pt", 4), writeDump(window, "b.pt", 9)}, {}, false);
        QTRY_VERIFY_WITH_TIMEOUT(
            window.find<QToolButton>("cancel").isVisible() && window.label("workName") == "Comparing", 60'000);
        CHECK_TEXT(window.column("pairTable", "name"), "same w");
        window.click("cancel");
        CHECK_TEXT(window.column("pairTable", "status"), "not computed not computed");
    }

    void remembersAPairAndGreysItOnceItIsGone() {
        Window window;
        window.drop({writeDump(window, "a.pt", 4), writeDump(window, "b.pt", 9)});
        window.restart();
        CHECK_TEXT(window.find<QToolButton>("recentItem").text(), "a.pt vs b.pt");
        window.click("recentItem");
        CHECK_TEXT(window.label("pairName"), "w");
        std::filesystem::remove(window.folder().path("a.pt"));
        window.restart();
        QVERIFY(!window.find<QToolButton>("recentItem").isEnabled());
    }

    void darkensEveryPlotAtOnce() {
        Window window;
        window.click("openExample");
        applyTheme("dark");
        window.settle();
        for (Plot* plot : window.main().findChildren<Plot*>())
            QVERIFY(plot->size().isEmpty() || colourAt(*plot, {0, 0}).lightness() < 60);
    }
};

const Registered<ShellTest> registered;

} // namespace ts::test::shell_test

#include "ShellTest.moc"
