// A short, seeded run of each fuzz target.
#include "core/base/InputFile.h"
#include "core/results/Stored.h"
#include "tests/fuzz/targets/Mutation.h"
#include "tests/fuzz/targets/Targets.h"
#include "tests/support/Checkpoints.h"
#include "tests/support/Checks.h"
#include "tests/support/EventFile.h"
#include "tests/support/PrecisionLog.h"
#include "tests/support/Profiles.h"
#include "tests/support/QuantisedSamples.h"
#include "tests/support/Registered.h"
#include "tests/support/Seeds.h"
#include "tests/support/SmallRun.h"
#include "tests/support/VisualDlFile.h"
#include "tests/support/WatchText.h"
#include "tests/support/XPlaneFile.h"

#include <random>

namespace ts::test::mutations_test {

namespace {

std::string storedResult() {
    return results::resultJson(results::readResult(*openDump(TENSORSCOPE_STORED "/result-1.h5")));
}

std::string storedWorkspace() {
    const BytesPtr file = openInputFile(TENSORSCOPE_STORED "/workspace-1.tensorscope");
    return file->read(0, file->size());
}

std::string withChangedByte(std::string text, unsigned seed) {
    std::mt19937 chance(seed);
    const std::size_t at = chance() % text.size();
    text[at] = static_cast<char>(chance());
    return text;
}

} // namespace

class MutationsTest : public QObject {
    Q_OBJECT

private slots:
    void isReadOrRefused_data() {
        const TensorPtr tensor = tensorOf({4, 8}, counting(32));
        QTest::addColumn<std::string>("sound");
        QTest::newRow("pickle") << pickled(opcodes::numpyArray(*tensor));
        QTest::newRow("zip") << torchFile({{"w", tensor}}, true);
        QTest::newRow("npy") << npyFile(*tensor);
        QTest::newRow("safetensors") << safetensorsFile({{"w", tensor}});
        QTest::newRow("gguf") << ggufFile({{"w", {4, 8}, 0, bytesOf(*tensor)}});
        QTest::newRow("quantised") << quantisedSample("gptq4").outline();
        QTest::newRow("dcp") << sampleCheckpoint().metadata();
        QTest::newRow("onnx") << onnx::model(onnx::initializer(onnx::tensor("w", {2}, 7, onnx::nested(7, "\1\2"))));
        QTest::newRow("polygraphy") << polygraphyResults({{"runner", {{{"w", tensor}}}}});
        QTest::newRow("flax") << msgpack::map({{"step", msgpack::integer(1)}, {"w", msgpack::array(*tensor)}});
        QTest::newRow("keras") << kerasFile(true);
        QTest::newRow("index") << std::string(
            R"({"metadata": {"total_size": 16}, "weight_map": {"a": "a", "b": "./b"}})");
        QTest::newRow("passes") << std::string("m.0 m.1\nm head m.0 m.1\nm head m.0 m.1");
        QTest::newRow("config") << std::string(R"({"model_type": "llama", "num_attention_heads": 4, "head_dim": 1,)"
                                               R"( "rope_scaling": {"type": "yarn", "factor": 4.0}, "eos": [1, 2]})");
        QTest::newRow("vocabulary") << std::string(
            R"({"decoder": {"type": "ByteLevel"}, "model": {"vocab": {"Ġa": 0}},)"
            R"( "added_tokens": [{"id": 1, "content": "<s>"}]})");
        QTest::newRow("investigation") << storedWorkspace();
        QTest::newRow("logs") << openPifPafLog(2);
        QTest::newRow("events") << events::scalar(1, "loss", 2) + events::tensor(2, "lr", 1, "scalars");
        QTest::newRow("precision") << logOf({{"add", "x"}, {.op = "exp", .tensor = "y", .infs = 1}});
        QTest::newRow("traces") << traceText(modelEvents(20));
        QTest::newRow("nsight") << sqliteFile(nsightTables() + nsightRows());
        QTest::newRow("xplane") << xplane::gpuSpace();
        QTest::newRow("rocprof") << rocprofText({rocprofProcess()});
        QTest::newRow("visualdl") << visualdl::scalar(1, "loss", 2) + visualdl::oneOfScalars(2, "acc", "top1", 1);
        QTest::newRow("watch") << watch_text::climb(0, 1) + watch_text::climb(62, 72) + watch_text::ending();
        QTest::newRow("dims") << std::string("t[cp:zigzag] h[tp]\nh[tp:partial] t[cp]");
        QTest::newRow("rules") << std::string("rel < 0.001 and max_abs <= 2");
        QTest::newRow("result") << storedResult();
    }
    void isReadOrRefused() {
        QFETCH(std::string, sound);
        const fuzz::Target target = fuzz::targets().at(QTest::currentDataTag());
        CHECK_TEXT(errorOf([&] { target(seed(sound)); }), "");
        for (unsigned number = 0; number < 200; ++number) {
            QVERIFY_THROWS_NO_EXCEPTION(fuzz::accepts(target, withChangedByte(sound, number)));
            QVERIFY_THROWS_NO_EXCEPTION(fuzz::accepts(target, fuzz::withExtremeNumber(sound, number)));
        }
    }
};

const Registered<MutationsTest> registered;

} // namespace ts::test::mutations_test

#include "MutationsTest.moc"
