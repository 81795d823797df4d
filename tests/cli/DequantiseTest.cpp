#include "core/tensor/StoredTensor.h"
#include "tests/support/Checks.h"
#include "tests/support/Program.h"
#include "tests/support/QuantisedSamples.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"

#include <QRegularExpression>

namespace ts::test::dequantise_test {

/// Which commands dequantise, unasked and when told.
class DequantiseTest : public QObject {
    Q_OBJECT
    Scratch m_folder;
    const QuantisedSample m_sample = quantisedSample("awq");
    const std::string m_awq = m_folder.write("awq", safetensorsFile(m_sample.parts));
    const std::string m_original = m_folder.write(
        "original", safetensorsFile({{"m.weight", tensorInMemory(DType::F32, m_sample.shape, m_sample.values)}}));

    static QString rowsOf(std::vector<std::string> arguments) {
        arguments.emplace_back("--json");
        const QJsonObject json = run(arguments).json();
        return column(json[json.contains("pairs") ? "pairs" : "tensors"], "name");
    }

private slots:
    void comparesValuesUnlessBothSidesStoreThemAlike() {
        const QString parts = "m.qweight m.qzeros m.scales";
        QCOMPARE(run({"compare", m_original, m_awq, "--rtol", "0", "--atol", "0"}).status, 0);
        QCOMPARE(rowsOf({"compare", m_awq, m_awq}), parts);
        QCOMPARE(rowsOf({"compare", m_awq, m_awq, "--dequantize"}), "m.weight");
        QCOMPARE(rowsOf({"compare", m_awq, m_folder.write("gptq", safetensorsFile(quantisedSample("gptq4").parts))}),
                 "m.weight");
        QCOMPARE(rowsOf({"compare", m_awq, m_original, "--no-dequantise"}), parts + " m.weight");

        Tensors symmetric = quantisedSample("int8").parts;
        const std::string withZeros = m_folder.write("zeros", safetensorsFile(symmetric));
        symmetric.pop_back();
        QCOMPARE(rowsOf({"compare", m_folder.write("symmetric", safetensorsFile(symmetric)), withZeros}), "m.weight");
    }

    void comparesCodesInFloatsBitForBit() {
        Tensors parts = quantisedSample("nf4").parts;
        std::vector<double> words(parts[0].tensor->count(), 1);
        words[0] = 1e30;
        parts[0].tensor = tensorOf(parts[0].tensor->shape(), words, DType::BF16);
        const std::string sound = m_folder.write("sound", safetensorsFile(parts));
        words[1] = 2;
        parts[0].tensor = tensorOf(parts[0].tensor->shape(), words, DType::BF16);
        const Outcome outcome = run({"compare", sound, m_folder.write("changed", safetensorsFile(parts))});
        QCOMPARE(outcome.status, 1);
        CHECK_CONTAINS(outcome.out, "1 unequal integer");
    }

    void otherCommandsShowWhatIsStoredAndOfferTheFlag() {
        const std::string out = m_folder.path("w.npy");
        const std::vector<std::vector<std::string>> commands{{"inspect", m_awq},
                                                             {"rotate", m_awq, "--all"},
                                                             {"accuracy", m_awq},
                                                             {"export", m_awq, "--tensor", "m.weight", "-o", out}};
        for (std::vector<std::string> command : commands) {
            command.emplace_back("--json");
            const Outcome stored = run(command);
            QCOMPARE(stored.err.count("--dequantise"), 1);
            QVERIFY(!stored.out.contains("m.weight"));
            command.emplace_back("--dequantise");
            const Outcome values = run(command);
            QVERIFY2(values.status == 0 && values.err.isEmpty(), qPrintable(values.err));
            CHECK_CONTAINS(values.out, "m.weight");
        }
        QCOMPARE(run({"compare", m_original, out, "--rtol", "0", "--atol", "0"}).status, 0);
        QVERIFY(run({"inspect", m_awq, "--no-dequantize"}).err.isEmpty());
    }

    void namesTheWorstWeightsAndBlamesOnlyWhatItsSchemeDoesNotExplain() {
        Tensors parts;
        Tensors originals;
        for (const double error : {0.1, 0.3, 0.05}) {
            const std::string layer = std::to_string(originals.size());
            for (const NamedTensor& part : m_sample.parts)
                parts.push_back({layer + part.name, part.tensor});
            std::vector<double> values = gaussian(std::ssize(m_sample.values), 1);
            for (std::size_t at = 0; at < values.size(); ++at)
                values[at] = m_sample.values[at] * (1 + error * values[at]);
            originals.push_back({layer + "m.weight", tensorOf(m_sample.shape, values)});
        }
        const std::string a = m_folder.write("a", safetensorsFile(originals));
        const std::string b = m_folder.write("b", safetensorsFile(parts));
        const QJsonObject json = run({"compare", a, b, "--json"}).json();
        QCOMPARE(column(json["pairs"], "cause"), "quantisation introduced quantisation");
        QVERIFY(json["remarks"][0].toString().contains(QRegularExpression("most: 1m.*, 0m.*, 2m.* 3 quantised")));

        run({"compare", a, b, "--shard", "0/1", "--save", m_folder.path("parts")});
        QCOMPARE(run({"merge", m_folder.path("parts"), "--json"}).json(), json);
        QCOMPARE(run({"report", a, b, "-o", m_folder.path("r.md")}).status, 0);
        CHECK_CONTAINS(m_folder.read("r.md"), "3 quantised tensors");
    }

    void sparesTheConfigThatItReads() {
        const QuantisedSample fp8 = quantisedSample("fp8");
        const std::string config = m_folder.write("fp8/config.json", fp8.config);
        QCOMPARE(run({"inspect", m_folder.write("fp8/model", safetensorsFile(fp8.parts)), "--csv", config}).status, 2);
        CHECK_TEXT(m_folder.read("fp8/config.json"), fp8.config);
    }
};

const Registered<DequantiseTest> registered;

} // namespace ts::test::dequantise_test

#include "DequantiseTest.moc"
