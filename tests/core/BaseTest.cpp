#include "core/base/InputFile.h"
#include "core/base/OutputFile.h"
#include "core/base/SplitMix.h"
#include "core/base/Text.h"
#include "core/text/Unicode.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"

#include <filesystem>

namespace ts::test::base_test {

using Names = std::vector<std::string>;

class BaseTest : public QObject {
    Q_OBJECT
private slots:
    void sortsDigitsAsNumbers() {
        Names names{"h.10.a", "h.2.b", "h.2", "h.99999999999999999999999", "g"};
        std::ranges::sort(names, naturalLess);
        QCOMPARE(names, (Names{"g", "h.2", "h.2.b", "h.10.a", "h.99999999999999999999999"}));
        QVERIFY(std::ranges::is_sorted(names, {}, naturalKey));
    }

    void escapesWhatATerminalWouldObey() {
        CHECK_TEXT(validUtf8("caf\xC3\xA9 \xFF"), "café \\xff");
        const std::string safe = printable("a\x1b[2J\n\xE2\x80\xAE\xC2\x9B"); // NOLINT(misc-misleading-bidirectional)
        QVERIFY(std::ranges::all_of(safe, [](char c) { return c >= ' ' && c <= '~'; }));
    }

    void decodesTextCutAtAnyByte() {
        const std::u16string wide = u"\uFEFFé😀\n\uFEFFz";
        const std::string little(reinterpret_cast<const char*>(wide.data()), wide.size() * 2);
        std::string big = little;
        for (std::size_t at = 0; at < big.size(); at += 2)
            std::swap(big[at], big[at + 1]);
        for (const std::string& bytes : {little, big, std::string("\uFEFFé😀\n\uFEFFz"), std::string("é😀\nz")}) {
            for (std::size_t cut = 0; cut <= bytes.size(); ++cut) {
                TextDecoder decoder(bytes);
                std::string text;
                decoder.decode(std::string_view(bytes).substr(0, cut), false, text);
                decoder.decode(std::string_view(bytes).substr(cut), true, text);
                QCOMPARE(text, "é😀\nz");
            }
        }
        QCOMPARE(decodedText("caf\xE9 \xC3"), "caf\uFFFD \uFFFD");
    }

    void suggestsTheClosestName() {
        CHECK_TEXT(closestNames("fc.wieght", {"conv.bias", "fc.weight", "fc.bias"}).front(), "fc.weight");
    }

    void mixesAsSplitMix64() { QCOMPARE(splitMix(0, 0), 0xE220A8397B1DCDAFUL); }

    void refusesARangeThatWrapsRound() {
        const BytesPtr bytes = bytesInMemory("0123456789", "ten.bin");
        CHECK_TEXT(slice(bytes, 2, 5, "part")->read(1, 3), "345");
        CHECK_CONTAINS(errorOf([&] { bytes->read(4, ~std::uint64_t{1}); }), "ten.bin");
    }

    void readsMoreFilesThanItKeepsOpen() {
        const Scratch folder;
        std::vector<BytesPtr> files(3000);
        for (std::size_t i = 0; i < files.size(); ++i)
            files[i] = openInputFile(folder.write(std::to_string(i), std::to_string(i)));
        QVERIFY(std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}) < 1000);
        for (std::size_t i = 0; i < files.size(); ++i)
            CHECK_TEXT(files[i]->read(0, files[i]->size()), std::to_string(i));
    }

    void leavesTheOldFileUntilCommit() {
        const Scratch folder;
        const std::string path = folder.write("out.csv", "old");
        OutputFile(OutputGuard().claim(path)).write("half");
        CHECK_TEXT(folder.read("out.csv"), "old");
        QCOMPARE(folder.names(), Names{"out.csv"});
        writeWholeFile(OutputGuard().claim(path), "new");
        CHECK_TEXT(folder.read("out.csv"), "new");
    }

    void neverReplacesAnInputUnderAnotherName() {
        const Scratch folder;
        const std::string input = folder.write("in.npy", "data");
        std::filesystem::create_symlink(input, folder.path("link.csv"));
        CHECK_CONTAINS(errorOf([&] { writeWholeFile(OutputGuard({input}).claim(folder.path("link.csv")), "x"); }),
                       "input");
        CHECK_TEXT(folder.read("in.npy"), "data");
    }

    void reportsAFullDisk() {
        CHECK_CONTAINS(errorOf([] { writeWholeFile(OutputGuard().claim("/dev/full"), "x"); }), "no space");
    }
};

const Registered<BaseTest> registered;

} // namespace ts::test::base_test

#include "BaseTest.moc"
