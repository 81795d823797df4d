#include "core/compare/Comparison.h"
#include "core/cpu/CpuBackend.h"
#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"

#include <filesystem>

namespace ts::test::bad_input_test {

namespace {

void addSoundFiles() {
    const TensorPtr tensor = tensorOf({4, 8}, counting(32));
    TorchWriter legacy;
    const std::string root = legacy.tensor(*tensor);
    QTest::addColumn<std::string>("content");
    QTest::newRow("safetensors") << safetensorsFile({{"w", tensor}});
    QTest::newRow("npy") << npyFile(*tensor);
    QTest::newRow("npz") << zipFile({{"w.npy", npyFile(*tensor)}}, true);
    QTest::newRow("torch") << torchFile({{"w", tensor}});
    QTest::newRow("legacy") << legacy.legacyFile(root);
    QTest::newRow("pickle") << pickled(opcodes::numpyArray(*tensor));
    QTest::newRow("gguf") << ggufFile({{"w", {4, 8}, 0, bytesOf(*tensor)}});
}

/// The error of opening a dump and reading the start of each tensor.
std::string errorReading(const std::string& path) {
    return errorOf([&] {
        const DumpPtr dump = openDump(path);
        for (const DumpEntry& entry : dump->entries)
            entry.tensor->valuesIn(0, std::min<Index>(entry.tensor->count(), 1000));
    });
}

} // namespace

class BadInputTest : public QObject {
    Q_OBJECT
    Scratch m_folder;

private slots:
    void everyTruncationIsAnErrorThatNamesTheFile_data() { addSoundFiles(); }
    void everyTruncationIsAnErrorThatNamesTheFile() {
        QFETCH(std::string, content);
        CHECK_TEXT(errorReading(m_folder.write("whole", content)), "");
        for (std::size_t length = 0; length < content.size(); ++length)
            CHECK_CONTAINS(errorReading(m_folder.write("cut", content.substr(0, length))), m_folder.path("cut"));
    }

    void aChangedByteIsReadOrRefusedWithTheFileNamed_data() { addSoundFiles(); }
    void aChangedByteIsReadOrRefusedWithTheFileNamed() {
        QFETCH(std::string, content);
        int refused = 0;
        for (std::size_t at = 0; at < content.size(); ++at) {
            for (const char byte : {'\0', '\x7F', '\xFF', static_cast<char>(content[at] + 1)}) {
                std::string changed = content;
                changed[at] = byte;
                if (const std::string error = errorReading(m_folder.write("changed", changed)); !error.empty()) {
                    CHECK_CONTAINS(error, m_folder.path("changed"));
                    ++refused;
                }
            }
        }
        QVERIFY(refused > 50);
    }

    void saysWhatAForeignFileIs_data() {
        QTest::addColumn<QByteArray>("content");
        QTest::addColumn<QString>("cause");
        QTest::newRow("empty") << QByteArray() << "empty";
        QTest::newRow("lfs") << QByteArray("version https://git-lfs.github.com/spec/v1\n") << "git lfs pull";
        QTest::newRow("page") << QByteArray("\n<!DOCTYPE HTML><p>404") << "HTML";
        QTest::newRow("text") << QByteArray("some notes on the run") << "unknown format";
        QTest::newRow("zip") << QByteArray::fromStdString(zipFile({{"a.txt", "a"}})) << "zip";
    }
    void saysWhatAForeignFileIs() {
        QFETCH(QByteArray, content);
        QFETCH(QString, cause);
        CHECK_CONTAINS(errorReading(m_folder.write("model.pt", content.toStdString())), cause);
    }

    void aFileThatShrinksOrVanishesCostsOnlyItsOwnRow() {
        const std::string content = npyFile(*tensorOf({100'000}, counting(100'000)));
        for (const char* name : {"a/1.npy", "a/2.npy", "a/3.npy", "b/1.npy", "b/2.npy", "b/3.npy"})
            m_folder.write(name, content);
        Comparison comparison = planComparison(openDump(m_folder.path("a")), openDump(m_folder.path("b")), {});
        std::filesystem::resize_file(m_folder.path("b/1.npy"), 1000);
        std::filesystem::remove(m_folder.path("a/2.npy"));
        measureAll(comparison, *cpuBackend());

        QCOMPARE(comparison.summary().errors, 2);
        CHECK_CONTAINS(comparison.rows[0].problem->text(), "b/1.npy");
        CHECK_CONTAINS(comparison.rows[1].problem->text(), "a/2.npy");
        QVERIFY(comparison.rows[2].status == Status::Passed);
        QCOMPARE(comparison.exitStatus(), 2);
    }
};

const Registered<BadInputTest> registered;

} // namespace ts::test::bad_input_test

#include "BadInputTest.moc"
