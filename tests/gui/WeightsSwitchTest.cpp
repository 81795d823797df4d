#include "tests/gui/support/Window.h"
#include "tests/support/Checks.h"
#include "tests/support/QuantisedSamples.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"

namespace ts::test::weights_switch_test {

class WeightsSwitchTest : public QObject {
    Q_OBJECT

private slots:
    void showsValuesAndSwitchesEveryPageToTheParts() {
        Window window;
        const std::string awq = safetensorsFile(quantisedSample("awq").parts);
        window.drop({window.folder().write("a", awq)});
        CHECK_TEXT(window.column("pairTable", "name"), "m.weight");
        window.drop({window.folder().write("b", awq)});
        CHECK_TEXT(window.column("pairTable", "name"), "m.weight");
        window.main().showPage("rotate");
        window.settle();
        CHECK_TEXT(window.column("rankingTable", "tensor"), "m.weight");

        window.choose("weightsSwitch", 1);
        CHECK_TEXT(window.column("rankingTable", "tensor"), "scales qweight qzeros");
        window.main().showPage("compare");
        window.settle();
        CHECK_TEXT(window.column("pairTable", "name"), "m.qweight m.qzeros m.scales");
    }

    void isThereOnlyForQuantisedWeights() {
        Window window;
        window.drop({window.folder().write("a.npy", npyFile(*tensorOf({2}, {1, 2})))});
        QVERIFY(!window.find<QComboBox>("weightsSwitch").isVisible());
        window.drop({window.folder().write("b", safetensorsFile(quantisedSample("nf4").parts))});
        QVERIFY(window.find<QComboBox>("weightsSwitch").isVisible());
    }
};

const Registered<WeightsSwitchTest> registered;

} // namespace ts::test::weights_switch_test

#include "WeightsSwitchTest.moc"
