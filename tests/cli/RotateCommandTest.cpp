#include "tests/support/Checks.h"
#include "tests/support/Dumps.h"
#include "tests/support/Files.h"
#include "tests/support/Program.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"
#include "tests/support/Xlsx.h"

#include <QImage>

namespace ts::test::rotate_command_test {

using Words = std::vector<std::string>;

class RotateCommandTest : public QObject {
    Q_OBJECT
    Scratch m_folder;

    Outcome rotate(Words options) const {
        options.insert(options.begin(), {"rotate", m_folder.path("dump")});
        return run(options);
    }

private slots:
    void initTestCase() {
        std::vector<double> spiky = gaussian(2048, 1);
        for (std::size_t i = 7; i < spiky.size(); i += 256)
            spiky[i] = 15;
        m_folder.write("dump", safetensorsFile({{"plain", tensorOf({8, 256}, gaussian(2048, 2))},
                                                {"spiky", tensorOf({8, 256}, spiky, DType::BF16)},
                                                {"small", tensorOf({4, 2}, counting(8), DType::I64)},
                                                {"zeros", tensorOf({2, 2}, {0, 0, 0, 0})},
                                                {"odd", tensorOf({137}, gaussian(137, 3))},
                                                {"empty", tensorOf({0, 4}, {})},
                                                {"scalar", tensorOf({}, {1})},
                                                {"complex", randomBits(DType::C64, 4, 1)}}));
    }

    void findsTheOutlierAndTheGain() {
        const QJsonObject result = rotate({"--tensor", "spiky", "--quant", "int4", "--seed", "1", "--json"}).json();
        QCOMPARE(result["before"]["outliers"][0]["channel"].toInt(), 7);
        QVERIFY(result["after"]["abs_max"].toDouble() < 5 && result["quant"]["gain"].toDouble() > 6);
        CHECK_CONTAINS(rotate({"--tensor", "spiky", "--quant", "int4"}).out, "Rotation gains");
    }

    void writesTheResultInTheInputsOrder() {
        const QJsonObject result =
            rotate({"--tensor", "small", "--axis", "0", "--out", m_folder.path("y.npy"), "--values", "2", "--json"})
                .json();
        CHECK_TEXT(describe(*openDump(m_folder.path("y.npy"))), "y f32 [4, 2] 6 8 -2 -2 -4 -4 0 0");
        QCOMPARE(result["values"].toArray(), (QJsonArray{6, 8}));
    }

    void weighsTheChecksumByPlace() {
        const std::string path = m_folder.write("two.npy", npyFile(*tensorOf({2}, {3, 1})));
        CHECK_CLOSE(
            run({"rotate", path, "--scale", "1", "--values", "0", "--json"}).json().value("checksum").toDouble(),
            (4 * 0.76662159 - 2 * 0.13694406) / std::sqrt(2), 1e-7);
    }

    void ranksEveryMatrix() {
        const Outcome outcome = rotate({"--all", "--json", "--xlsx", m_folder.path("all.xlsx")});
        CHECK_TEXT(column(outcome.json().value("tensors"), "tensor"), "spiky plain zeros");
        CHECK_CONTAINS(outcome.err, "1 tensor cannot be rotated");
        QVERIFY(readXlsx(m_folder.path("all.xlsx")).at(0).under("gain", 2).number > 6);
    }

    void drawsAPicture() {
        QCOMPARE(rotate({"--tensor", "spiky", "--png", m_folder.path("r.png")}).status, 0);
        QCOMPARE(QImage(asText(m_folder.path("r.png"))).width(), 1280);
    }

    void explains_data() {
        QTest::addColumn<Words>("options");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("message");
        QTest::newRow("padding") << Words{"--tensor", "odd", "--kind", "pow2"} << 0 << "not orthogonal";
        QTest::newRow("small block") << Words{"--tensor", "odd"} << 0 << "mixes little";
        QTest::newRow("no tensor") << Words{} << 2 << "--tensor";
        QTest::newRow("kind") << Words{"--tensor", "odd", "--kind", "12n"} << 2
                              << "tensor 'odd': the length 137 does not fit kind 12n";
        QTest::newRow("block") << Words{"--tensor", "plain", "--block", "48"} << 2 << "256, 128, 64";
        QTest::newRow("axis") << Words{"--tensor", "plain", "--axis", "-3"} << 2 << "axis -3";
        QTest::newRow("empty") << Words{"--tensor", "empty"} << 2 << "it is empty";
        QTest::newRow("0-d") << Words{"--tensor", "scalar"} << 2 << "0-d";
        QTest::newRow("complex") << Words{"--tensor", "complex"} << 2 << "it is complex";
        QTest::newRow("scale") << Words{"--tensor", "plain", "--scale", "0"} << 2 << "--scale";
        QTest::newRow("huge scale") << Words{"--tensor", "plain", "--scale", "1e308"} << 2 << "too large";
        QTest::newRow("group") << Words{"--tensor", "plain", "--quant", "nvfp4", "--group", "row"} << 2 << "--group";
        QTest::newRow("all") << Words{"--all", "--values", "1"} << 2 << "--all";
        QTest::newRow("over the input") << Words{"--tensor", "plain", "--out", m_folder.path("dump")} << 2 << "input";
    }
    void explains() {
        QFETCH(Words, options);
        QFETCH(QString, message);
        const Outcome outcome = rotate(options);
        QTEST(outcome.status, "status");
        CHECK_CONTAINS(outcome.err, message);
    }
};

const Registered<RotateCommandTest> registered;

} // namespace ts::test::rotate_command_test

#include "RotateCommandTest.moc"
