#include "tests/support/Checks.h"
#include "tests/support/Dumps.h"
#include "tests/support/Files.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"

namespace ts::test::pickle_test {

using namespace ts::test::opcodes;
using namespace std::string_literals;

class PickleTest : public QObject {
    Q_OBJECT
    Scratch m_folder;
    const TensorPtr m_six = tensorOf({2, 3}, counting(6));
    const TensorPtr m_one = tensorOf({1}, {7}, DType::I64);

    DumpPtr open(const std::string& content, const std::string& name = "saved.pt") const {
        return openDump(m_folder.write(name, content));
    }

private slots:
    void namesNestedTensorsInStoredOrder() {
        TorchWriter torch;
        const std::string root =
            dict({{"z", list({text("no tensor"), torch.tensor(*m_one)})}, {"a", dict({{"w", torch.tensor(*m_six)}})}});
        const std::string expected = "z.1 i64 [1] 7; a.w f32 [2, 3] 0 1 2 3 4 5";
        CHECK_TEXT(describe(*open(torch.file(root))), expected);
        CHECK_TEXT(describe(*open(torch.file(root, true))), expected);
        const DumpPtr legacy = open(torch.legacyFile(root));
        CHECK_TEXT(legacy->format, "torch-legacy");
        CHECK_TEXT(describe(*legacy), expected);
    }

    void namesALoneViewAfterItsFile() {
        TorchWriter torch;
        const std::string root = view(torch.storage(*m_six), 1, {2, 2}, {1, 3});
        CHECK_TEXT(describe(*open(torch.file(root), "logits.pt")), "logits f32 [2, 2] 1 4 2 5");
    }

    void givesASavedModuleTheNamesOfItsStateDict() {
        TorchWriter torch;
        const auto module = [](const std::string& state) { return global("models", "Net") + ")\x81" + state + "b"; };
        const std::string parameter = call("torch._utils", "_rebuild_parameter", {torch.tensor(*m_one), "\x88", "}"});
        const std::string inner = module(dict({{"_parameters", dict({{"weight", parameter}})}}));
        CHECK_TEXT(describe(*open(torch.file(module(dict({{"_modules", dict({{"fc", inner}})}}))))),
                   "fc.weight i64 [1] 7");
    }

    void readsTorchScriptWithItsConstants() {
        const std::string tensor = view(storage("LongStorage", "0", 1), 0, {1}, {1});
        const DumpPtr dump =
            open(zipFile({{"m/data.pkl", pickled(global("__torch__", "M") + ")\x81" + dict({{"bias", tensor}}) + "b")},
                          {"m/data/0", bytesOf(*m_one)},
                          {"m/constants.pkl", pickled(tuple({tensor}))},
                          {"m/constants/0", bytesOf(*tensorOf({1}, {9}, DType::I64))}}));
        CHECK_TEXT(dump->format, "torchscript");
        CHECK_TEXT(describe(*dump), "bias i64 [1] 7; CONSTANTS.c0 i64 [1] 9");
    }

    void densifiesASparseTensor() {
        TorchWriter torch;
        const std::string parts = tuple({torch.tensor(*tensorOf({2, 3}, {0, 1, 1, 1, 0, 0}, DType::I64)),
                                         torch.tensor(*tensorOf({3}, {5, 1, 2})), tuple({integer(2), integer(2)})});
        const std::string layout = call("torch.serialization", "_get_layout", {text("torch.sparse_coo")});
        CHECK_TEXT(describe(*open(torch.file(call("torch._utils", "_rebuild_sparse_tensor", {layout, parts})))),
                   "saved f32 [2, 2] 0 5 3 0");
    }

    void readsNumpyArraysAndSurvivesACycle() {
        const std::string root = "}q\1"s + text("w") + numpyArray(*m_one) + "s" + text("self") + "h\1s";
        const DumpPtr dump = open(pickled(root));
        CHECK_TEXT(dump->format, "pickle");
        CHECK_TEXT(describe(*dump), "w i64 [1] 7");
    }

    void runsNothing() {
        const std::string trap = call("os", "system", {text("touch " + m_folder.path("ran"))});
        CHECK_TEXT(describe(*open(pickled(dict({{"trap", trap}, {"w", numpyArray(*m_one)}})))), "w i64 [1] 7");
        QVERIFY(!QFile::exists(asText(m_folder.path("ran"))));
    }

    void warnsOfATensorWithNoData() {
        TorchWriter torch;
        const DumpPtr dump = open(torch.file(dict(
            {{"ghost", call("torch._utils", "_rebuild_meta_tensor_no_storage", {})}, {"w", torch.tensor(*m_one)}})));
        CHECK_TEXT(describe(*dump), "w i64 [1] 7");
        CHECK_CONTAINS(dump->warnings.at(0).text(), "tensor 'ghost': skipped");
    }

    void spellsAKeyBeyond64Bits() {
        const auto nameUnder = [this](char highest) {
            const std::string key = "\x8A\x09\x05" + std::string(7, '\0') + highest;
            return open(pickled("}" + key + numpyArray(*m_one) + "s"), "keys.pkl")->entries.at(0).name;
        };
        CHECK_TEXT(nameUnder('\x01'), "18446744073709551621");
        CHECK_TEXT(nameUnder('\xFF'), "-18446744073709551611");
    }

    void givesTheByteOfABadOpcode() {
        CHECK_CONTAINS(errorOf([&] { open(pickled("N\xF0")); }), "byte 3");
    }

    void refusesEndlessNesting() {
        CHECK_CONTAINS(errorOf([&] { open(pickled(")" + std::string(200'000, '\x85'))); }), "500");
    }
};

const Registered<PickleTest> registered;

} // namespace ts::test::pickle_test

#include "PickleTest.moc"
