#include "core/base/SplitMix.h"
#include "core/dumps/GgufTypes.h"
#include "tests/support/Checks.h"
#include "tests/support/Dumps.h"
#include "tests/support/Files.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"

#include <filesystem>

namespace ts::test::gguf_test {

class GgufTest : public QObject {
    Q_OBJECT
    Scratch m_folder;

    /// Part `number`, from 1, of three that hold a tensor each but for the first.
    std::string writePart(const std::string& folder, int number, int claimed = 0) const {
        std::vector<GgufTensor> tensors;
        if (number > 1)
            tensors.push_back({"t" + std::to_string(number), {1}, 0, bytesOf(*tensorOf({1}, {1.0 * number}))});
        return m_folder.write(folder + "/m-0000" + std::to_string(number) + "-of-00003.gguf",
                              ggufFile(tensors, {{"split.no", (claimed > 0 ? claimed : number) - 1},
                                                 {"split.count", 3},
                                                 {"split.tensors.count", 2}}));
    }

private slots:
    /// Each figure is the sum of (1 + position) × value over 512 values, as the `gguf` package dequantises these bytes.
    /// That of q1_0, which it does not read, follows from ggml's rule: the scale where a bit is set, and else its
    /// negative.
    void agreesWithGgml_data() {
        QTest::addColumn<double>("expected");
        QTest::newRow("q4_0") << -2707.4974167943;
        QTest::newRow("q4_1") << -38525.169165074825;
        QTest::newRow("q5_0") << 18883.854192614555;
        QTest::newRow("q5_1") << -500608.91766387224;
        QTest::newRow("q8_0") << 582445.5038110018;
        QTest::newRow("q2_k") << 183487.43663322926;
        QTest::newRow("q3_k") << -91483.20901107788;
        QTest::newRow("q4_k") << 224765.74211525917;
        QTest::newRow("q5_k") << 2360111.0400316715;
        QTest::newRow("q6_k") << 3170.0193786621094;
        QTest::newRow("iq4_nl") << -1195.267701625824;
        QTest::newRow("iq4_xs") << -3987822.244491577;
        QTest::newRow("tq1_0") << 1662.646469116211;
        QTest::newRow("tq2_0") << -827.9199042320251;
        QTest::newRow("mxfp4") << 8.809791556103479e+21;
        QTest::newRow("nvfp4") << 664295.517578125;
        QTest::newRow("q1_0") << 48.07967138290405;
    }
    void agreesWithGgml() {
        QFETCH(double, expected);
        const auto& type = *std::ranges::find(gguf::blockTypes(), QTest::currentDataTag(), &gguf::BlockType::name);
        std::string bytes(512 / type.values * type.bytes, '\0');
        for (std::size_t at = 0; at < bytes.size(); ++at) // no scale becomes infinite
            bytes[at] =
                static_cast<char>(splitMix(type.number, at) & (at % 2 == 0 && type.bytes % 2 == 0 ? 0xFF : 0xBF));
        const DumpPtr dump = openDump(m_folder.write("m.gguf", ggufFile({{"w", {2, 256}, type.number, bytes}})));
        const std::vector<Wide> values = dump->entries.at(0).tensor->valuesIn(0, 512);
        Wide sum = 0;
        for (std::size_t at = 0; at < values.size(); ++at)
            sum += (1 + at) * values[at];
        CHECK_CLOSE(sum, expected, 1e-12);
        QVERIFY(dump->entries[0].tensor->valuesIn(37, 300) == std::vector(&values[37], &values[337]));
    }

    void readsAllPartsGivenTheFirst() {
        const std::string first = writePart("whole", 1);
        const std::string second = writePart("whole", 2);
        writePart("whole", 3);
        CHECK_TEXT(describe(*openDump(first)), "t2 f32 [1] 2; t3 f32 [1] 3");
        QCOMPARE(openDump(first)->files.size(), 3);
        CHECK_CONTAINS(openDump(second)->warnings.at(0).text(), "only part 2 of 3");
        const DumpPtr folder = openDump(m_folder.path("whole"));
        CHECK_TEXT(describe(*folder), "m-00002-of-00003/t2 f32 [1] 2; m-00003-of-00003/t3 f32 [1] 3");
        QVERIFY(folder->warnings.empty());
    }

    void refusesAPartThatIsMissingForeignOrElsewhere() {
        const std::string first = writePart("lost", 1);
        writePart("lost", 3);
        CHECK_CONTAINS(errorOf([&] { openDump(first); }), "m-00002-of-00003.gguf: cannot open");
        CHECK_TEXT(openDump(m_folder.path("lost"))->lossText(), "1 file could not be read");
        const std::string second = writePart("lost", 2, 3);
        CHECK_CONTAINS(errorOf([&] { openDump(first); }), "it is not part 2 of 3");
        std::filesystem::remove(second);
        std::filesystem::create_symlink(writePart("outside", 2), second);
        CHECK_CONTAINS(errorOf([&] { openDump(first); }), "leads out of its folder");
        CHECK_CONTAINS(
            errorOf([&] { openDump(m_folder.write("renamed.gguf", m_folder.read("lost/m-00001-of-00003.gguf"))); }),
            "its name does not say so");
    }
};

const Registered<GgufTest> registered;

} // namespace ts::test::gguf_test

#include "GgufTest.moc"
