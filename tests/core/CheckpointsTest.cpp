// DCP, ONNX, Polygraphy, Keras and Flax, and the kinds that are refused by name.
#include "tests/support/Checkpoints.h"
#include "tests/support/Checks.h"
#include "tests/support/Dumps.h"
#include "tests/support/EventFile.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"

#include <filesystem>

namespace ts::test::checkpoints_test {

using namespace std::string_literals;

class CheckpointsTest : public QObject {
    Q_OBJECT
    Scratch m_folder;
    const TensorPtr m_pair = tensorOf({2}, {1, -0.5});
    const TensorPtr m_matrix = tensorOf({3, 4}, counting(12));

    std::string contentOf(const std::string& name, const std::string& file) const {
        return describe(*openDump(m_folder.write(name, file)));
    }
    std::string errorIn(const std::string& name, const std::string& file) const {
        return errorOf([&] { contentOf(name, file); });
    }

private slots:
    void joinsTheChunksOfADistributedCheckpoint() {
        const DumpPtr dump = openDump(sampleCheckpoint().write(m_folder, "run/step_1"));
        CHECK_TEXT(dump->format, "dcp");
        QVERIFY(dump->warnings.empty());
        CHECK_TEXT(describe(*dump), "w f32 [3, 4] 0 1 2 3 4 5 6 7 8 9 10 11; step i64 [] 7");
        QVERIFY(dump->entries[0].tensor->valuesIn({{1, 0}, {2, 2}}) == (std::vector<Wide>{4, 5, 8, 9}));
        CHECK_TEXT(dump->plain.at(0).name + plainText(dump->plain[0].value.json()), "epoch3");
        CHECK_CONTAINS(describe(*openDump(m_folder.path("run"))), "; step_1/step i64 [] 7");
    }

    void refusesADistributedCheckpointThatIsNotWhole() {
        const DcpWriter writer = sampleCheckpoint();
        const std::string folder = writer.write(m_folder, "bad/step_1");
        CHECK_CONTAINS(errorOf([&] { openDump(folder + "/__0_0.distcp"); }), ".metadata");
        m_folder.write("bad/step_1/__1_0.distcp", writer.files()[2]);
        CHECK_CONTAINS(errorOf([&] { describe(*openDump(folder)); }), "__1_0.distcp");
        m_folder.write("bad/step_1/__1_0.distcp", writer.files()[1].substr(0, 50));
        CHECK_CONTAINS(errorOf([&] { openDump(folder); }), "truncated");
        m_folder.write("bad/x.npy", npyFile(*m_pair));
        CHECK_TEXT(describe(*openDump(m_folder.path("bad"))), "step_1 unread; x f32 [2] 1 -0.5");
        CHECK_CONTAINS(errorOf([&] { openDump(sampleCheckpoint("../step_1/").write(m_folder, "bad/step_2")); }),
                       "'../step_1/");

        DcpWriter overlapping = writer;
        overlapping.add("v", *m_matrix, {{{0, 0}, {2, 4}}, {{1, 0}, {1, 4}}});
        CHECK_CONTAINS(openDump(overlapping.write(m_folder, "overlap"))->warnings.at(0).text(), "exactly once");
    }

    void readsOnnxValuesFromEveryField() {
        using namespace onnx;
        const std::string floats = bytesOf(*m_pair);
        const std::string graph =
            initializer(tensor("raw", {2}, 1, nested(9, floats))) +
            initializer(tensor("packed", {2}, 1, nested(4, floats))) +
            initializer(tensor("loose", {2}, 1, "%" + floats.substr(0, 4) + "%" + floats.substr(4))) +
            initializer(tensor("i8", {2}, 3, number(5, -3) + nested(5, "\x05"))) +
            initializer(tensor("bits", {}, 10, number(5, 0x3E00))) +
            initializer(tensor("i4", {3}, 22, nested(9, "\x8F\x07"))) +
            initializer(tensor("f6", {1}, 27, number(5, 31))) + initializer(tensor("words", {1}, 8, nested(6, "a")));
        CHECK_TEXT(contentOf("m.onnx", model(graph)),
                   "raw f32 [2] 1 -0.5; packed f32 [2] 1 -0.5; loose f32 [2] 1 -0.5; i8 i8 [2] -3 5; bits f16 [] 1.5; "
                   "i4 i4 [3] -1 -8 7; f6 f6_e2m3 [1] 7.5");
        CHECK_CONTAINS(errorIn("m.onnx", model(initializer(tensor("w", {3}, 1, nested(9, floats))))), "'w'");
        CHECK_CONTAINS(errorIn("m.onnx", model(graph).substr(0, 40)), "truncated");
    }

    void seeksAmongOnnxVarints() {
        std::string numbers;
        for (std::uint64_t number = 0; number < 10'000; ++number)
            numbers += events::varint(number);
        const DumpPtr dump =
            openDump(m_folder.write("ids.pb", onnx::tensor("", {10'000}, 7, onnx::nested(7, numbers))));
        CHECK_TEXT(dump->entries.at(0).name, "ids");
        QVERIFY(dump->entries[0].tensor->valuesIn(8191, 2) == (std::vector<Wide>{8191, 8192}));
        CHECK_CONTAINS(errorIn("saved_model.pb", onnx::number(1, 1) + onnx::nested(2, "graph")), "unknown format");
    }

    void findsOnnxConstantsInSubgraphs() {
        using namespace onnx;
        const std::string value = nested(1, "value") + nested(5, tensor("own", {}, 7, number(7, 4)));
        std::string graph = node("Constant", "c", value) + node("ConstantOfShape", "filled", value);
        graph = node("If", "y", nested(6, graph));
        CHECK_TEXT(contentOf("m.onnx", model(graph)), "c i64 [] 4");
        for (int level = 0; level < 101; ++level)
            graph = node("If", "y", nested(11, graph));
        CHECK_CONTAINS(errorIn("m.onnx", model(graph)), "100 levels");
    }

    void keepsExternalDataWithinTheModelsFolder() {
        const auto modelOf = [](const std::string& location) {
            return onnx::model(onnx::initializer(onnx::tensor("w", {1}, 1, onnx::external(location, "4"))));
        };
        const std::string outside = m_folder.write("blobs/data", bytesOf(*m_pair));
        m_folder.write("model/data/w.bin", bytesOf(*m_pair));
        CHECK_TEXT(contentOf("model/m.onnx", modelOf("data/w.bin")), "w f32 [1] -0.5");
        QVERIFY(openDump(m_folder.path("model"))->warnings.empty());
        CHECK_CONTAINS(errorIn("model/m.onnx", modelOf("../blobs/data")), "'../blobs/data'");
        CHECK_CONTAINS(errorIn("model/m.onnx", modelOf(outside)), "absolute");
        CHECK_CONTAINS(errorIn("model/m.onnx", modelOf("lost")), "model/lost");
        std::filesystem::create_symlink(outside, m_folder.path("model/link"));
        CHECK_CONTAINS(errorIn("model/m.onnx", modelOf("link")), "leads out");
        // As in the cache of Hugging Face, where the model is a link into the same folder.
        std::filesystem::create_symlink(m_folder.write("blobs/model", modelOf("link")),
                                        m_folder.path("model/cached.onnx"));
        CHECK_TEXT(describe(*openDump(m_folder.path("model/cached.onnx"))), "w f32 [1] -0.5");
    }

    void namesPolygraphysArraysByRunnerAndIteration() {
        const Tensors outputs{{"array", m_pair}};
        const Tensors narrow{{"y", tensorOf({1}, {3}, DType::BF16)}};
        const std::string one = polygraphyResults({{"trt-12:00", {outputs}}});
        CHECK_TEXT(contentOf("o.json", one), "array f32 [2] 1 -0.5");
        CHECK_TEXT(contentOf("o.json", polygraphyResults({{"ort", {outputs}}, {"trt", {narrow, narrow}}})),
                   "ort/array f32 [2] 1 -0.5; trt/0/y bf16 [1] 3; trt/1/y bf16 [1] 3");
        CHECK_TEXT(contentOf("i.json", R"([{"x": )" + polygraphyArray(*m_pair) + "}]"), "x f32 [2] 1 -0.5");
        CHECK_TEXT(contentOf("o.json", "\xEF\xBB\xBF" + one), "array f32 [2] 1 -0.5");
        for (const std::size_t lost : {5, 120})
            CHECK_CONTAINS(errorIn("o.json", one.substr(0, one.size() - lost)), "truncated");
    }

    void seeksInBase64() {
        std::string text = polygraphyResults({{"r", {{{"x", tensorOf({50'000}, counting(50'000))}}}}});
        QVERIFY(valuesOf(*openDump(m_folder.write("o.json", text))->entries.at(0).tensor) == counting(50'000));
        QVERIFY(openDump(m_folder.path("o.json"))->entries[0].tensor->valuesIn(40'001, 1).front() == 40'001);
        text[100'000] = '?';
        CHECK_CONTAINS(errorIn("o.json", text), "not base64");
    }

    void readsKerasStoredOrDeflated() {
        for (const bool deflate : {false, true}) {
            CHECK_TEXT(contentOf("m.keras", kerasFile(deflate)),
                       "layers/dense/vars/0 f32 [2, 3] 0 1 2 3 4 5; layers/dense/vars/1 f32 [2, 3] 0 1 2 3 4 5");
            CHECK_TEXT(openDump(m_folder.path("m.keras"))->format, "keras");
            CHECK_CONTAINS(errorIn("m.keras", zipFile({{"model.weights.h5", "no HDF5"}}, deflate)), "m.keras");
        }
    }

    void readsFlaxUnderAnyName() {
        using namespace msgpack;
        const auto chunked = [&](Index extent) {
            return map({{"__msgpack_chunked_array__", "\xC3"},
                        {"shape", map({{"0", integer(2)}, {"1", integer(extent)}})},
                        {"chunks", map({{"0", array(*m_pair)}, {"1", array(*m_pair)}})}});
        };
        const std::string file =
            map({{"step", integer(-5)},
                 {"params", map({{"kernel", array(*tensorOf({1}, {2}, DType::BF16))}, {"big", chunked(2)}})},
                 {"lr", array(*tensorOf({}, {0.25}), 3)}});
        CHECK_TEXT(contentOf("checkpoint_7", file), "params.kernel bf16 [1] 2; params.big f32 [2, 2] 1 -0.5 1 -0.5");
        const DumpPtr dump = openDump(m_folder.path("checkpoint_7"));
        QCOMPARE(dump->plain.size(), 2);
        CHECK_TEXT(plainText(dump->plain[0].value.json()) + " " + plainText(dump->plain[1].value.json()), "-5 0.25");
        CHECK_CONTAINS(errorIn("checkpoint_7", file.substr(0, file.size() - 2)), "truncated");
        CHECK_CONTAINS(errorIn("m.msgpack", map({{"big", chunked(3)}})), "do not fill");
        CHECK_CONTAINS(errorIn("other", map({{"words", text("only")}})), "unknown format");
    }

    void refusesOtherKindsByName() {
        const std::string wrapper = opcodes::call("joblib.numpy_pickle", "NumpyArrayWrapper", {}) + "}b";
        CHECK_CONTAINS(errorIn("s.pkl", pickled(wrapper + "\0\0\0"s)), "joblib.load");
        CHECK_CONTAINS(errorIn("s.joblib", gzipped("pickle")), "joblib.load");
        CHECK_CONTAINS(errorIn("m.tflite", "\x1C\0\0\0TFL3"s), "TensorFlow Lite");
        m_folder.write("jax/10/_CHECKPOINT_METADATA", "{}");
        m_folder.write("jax/10/state/manifest.ocdbt", "data");
        CHECK_CONTAINS(errorOf([&] { openDump(m_folder.path("jax/10")); }), "Orbax");
        m_folder.write("jax/x.npy", npyFile(*m_pair));
        CHECK_TEXT(describe(*openDump(m_folder.path("jax"))), "10 unread; x f32 [2] 1 -0.5");
    }
};

const Registered<CheckpointsTest> registered;

} // namespace ts::test::checkpoints_test

#include "CheckpointsTest.moc"
