#include "core/cpu/CpuBackend.h"
#include "core/dumps/Weights.h"
#include "core/tensor/StoredTensor.h"
#include "tests/support/Agreement.h"
#include "tests/support/Checks.h"
#include "tests/support/Dumps.h"
#include "tests/support/QuantisedSamples.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"

#include <random>

namespace ts::test::quantised_test {

class QuantisedTest : public QObject {
    Q_OBJECT
    std::unique_ptr<Scratch> m_folder;

    DumpPtr open(const QuantisedSample& sample) const {
        if (!sample.config.empty())
            m_folder->write("config.json", sample.config);
        return dequantised(openDump(m_folder->write("model.safetensors", safetensorsFile(sample.parts))));
    }

    /// Whole, in boxes and in ranges that start anywhere, and in its statistics.
    static void checkValues(const Tensor& weight, const QuantisedSample& sample) {
        const TensorPtr expected = tensorInMemory(DType::F32, sample.shape, sample.values);
        QCOMPARE(weight.shape(), sample.shape);
        QVERIFY(valuesOf(weight) == valuesOf(*expected));
        std::mt19937 chance(1);
        const auto below = [&](Index limit) { return static_cast<Index>(chance() % limit); };
        for (int trial = 0; trial < (weight.count() > 1 << 20 ? 3 : 60); ++trial) {
            Box box = Box::whole(sample.shape);
            for (std::size_t axis = 0; axis < box.start.size(); ++axis) {
                box.start[axis] = below(sample.shape[axis]);
                box.extent[axis] = 1 + below(sample.shape[axis] - box.start[axis]);
            }
            QVERIFY2(weight.valuesIn(box) == expected->valuesIn(box), (toText(box.start) + toText(box.extent)).c_str());
            const Index first = below(weight.count());
            const Index count = 1 + below(weight.count() - first);
            QVERIFY(weight.valuesIn(first, count) == expected->valuesIn(first, count));
        }
        CHECK_TEXT(departure(cpuBackend()->stats(weight, {}), cpuBackend()->stats(*expected, {}), 1e-9), "");
    }

    /// Why the weight cannot be read, once a part is replaced, or left out if `tensor` is null.
    std::string errorWith(const std::string& scheme, const std::string& part, const TensorPtr& tensor) const {
        QuantisedSample sample = quantisedSample(scheme);
        std::erase_if(sample.parts, [&](const NamedTensor& each) { return each.name == "m." + part; });
        if (tensor)
            sample.parts.push_back({"m." + part, tensor});
        sample.config = sample.config.empty() ? "{}" : sample.config;
        const DumpPtr dump = open(sample);
        const DumpEntry& entry = dump->entries.at(0);
        return entry.problem ? entry.problem->text() : errorOf([&] { valuesOf(*entry.tensor); });
    }

    static std::string subclass(const std::string& type,
                                const std::vector<std::pair<std::string, std::string>>& state) {
        using namespace opcodes;
        return call("torch._tensor", "_rebuild_from_type_v2",
                    {global("torch._utils", "_rebuild_wrapper_subclass"), global("torchao.quantization", type),
                     tuple({}), dict(state)});
    }

private slots:
    void init() { m_folder = std::make_unique<Scratch>(); }

    void givesTheValuesOfEachScheme_data() {
        QTest::addColumn<std::string>("scheme");
        for (const std::string& scheme : quantisedSchemes())
            QTest::newRow(scheme.c_str()) << scheme;
    }
    void givesTheValuesOfEachScheme() {
        QFETCH(std::string, scheme);
        const QuantisedSample sample = quantisedSample(scheme);
        const DumpPtr dump = open(sample);
        CHECK_TEXT(dump->warnings.empty() ? "" : dump->warnings[0].text(), "");
        QCOMPARE(dump->entries.size(), 1);
        CHECK_TEXT(dump->entries[0].name, "m.weight");
        CHECK_TEXT(std::string(dump->entries[0].tensor->dtypeName()), sample.dtype);
        checkValues(*dump->entries[0].tensor, sample);
    }

    void readsALargeTransposedMatrixInStrips() {
        constexpr Index inputs = 2056;
        constexpr Index words = 2051;
        const TensorPtr codes = reshaped(randomBits(DType::I32, inputs * words, 1), {inputs, words});
        const DumpPtr dump =
            open({.parts = {{"m.qweight", codes},
                            {"m.qzeros", tensorOf({1, words}, std::vector<double>(words), DType::I32)},
                            {"m.scales", tensorOf({1, 8 * words}, std::vector<double>(8 * words, 1))}}});
        // The first strip ends after word 1025.
        const std::vector<Wide> values = dump->entries.at(0).tensor->valuesIn({{8 * Index{1025}, 0}, {16, inputs}});
        for (const Index input : {Index{0}, Index{9}, inputs - 1})
            for (const Index word : {1025, 1026})
                QVERIFY(values[((word - 1025) * 8 + 1) * inputs + input] ==
                        (static_cast<Index>(codes->valuesIn(input * words + word, 1).front()) >> 16 & 15));
    }

    void findsPartsInOtherFilesOfAFolderUnlessInDoubt() {
        const QuantisedSample sample = quantisedSample("compressed int8");
        m_folder->write("a/1.safetensors", safetensorsFile({sample.parts[0]}));
        m_folder->write("a/2.safetensors", safetensorsFile({sample.parts[1], sample.parts[2]}));
        const DumpPtr dump = dequantised(openDump(m_folder->path()));
        QCOMPARE(dump->entries.size(), 1);
        CHECK_TEXT(dump->entries[0].nameWithoutFile, "a/m.weight");
        checkValues(*dump->entries[0].tensor, sample);
        m_folder->write("a/3.safetensors", safetensorsFile({sample.parts[1]}));
        CHECK_CONTAINS(dequantised(openDump(m_folder->path()))->warnings.at(0).text(), "weight_scale is missing");
    }

    void refusesPartsThatDoNotFit() {
        const auto zeros = [](const Shape& shape, DType type) {
            return tensorOf(shape, std::vector<double>(countOf(shape)), type);
        };
        CHECK_CONTAINS(errorWith("int8", "weight_scale", zeros({39}, DType::F32)), "'m.weight': its parts do not fit");
        CHECK_CONTAINS(errorWith("int8", "weight_zero_point", zeros({40, 2}, DType::I32)), "zero points");
        CHECK_CONTAINS(errorWith("compressed int4", "weight_shape", tensorOf({2}, {40, 128}, DType::I64)), "[40, 128]");
        CHECK_CONTAINS(errorWith("compressed nvfp4", "weight_global_scale", nullptr), "weight_global_scale is missing");
        CHECK_CONTAINS(errorWith("gptq4", "g_idx", tensorOf({96}, counting(96), DType::I32)), "column 3 is in group 3");
        CHECK_CONTAINS(errorWith("gptq4", "qzeros", nullptr), "qzeros is missing");
        CHECK_CONTAINS(errorWith("awq", "qweight", zeros({40, 12}, DType::I32)), "neither GPTQ nor AWQ");
        CHECK_CONTAINS(errorWith("nf4", "weight.nested_absmax", nullptr), "nested_absmax is missing");
        CHECK_CONTAINS(errorWith("nf4", "weight.quant_state.bitsandbytes__nf4", nullptr), "nf4 is missing");
        CHECK_CONTAINS(errorWith("gpt-oss", "weight_scales", randomBits(DType::U8, 7, 1)), "no matrix");
        CHECK_CONTAINS(errorWith("mlx5", "scales", zeros({40, 5}, DType::F16)), "the config says 5 bits");
    }

    void missesTheZeroPointsThatTheConfigPromises() {
        QuantisedSample sample = quantisedSample("compressed int8");
        sample.config = R"({"quantization_config": {"config_groups": {"g": {"weights": {"symmetric": false}}}}})";
        CHECK_CONTAINS(open(sample)->warnings.at(0).text(), "weight_zero_point is missing");
    }

    void turnsTheConv1DOfGpt2Back() {
        QuantisedSample sample = quantisedSample("nf4");
        for (NamedTensor& part : sample.parts)
            part.name.replace(0, 1, "h.0.mlp.c_fc");
        sample.config = R"({"model_type": "gpt_bigcode"})";
        QCOMPARE(open(sample)->entries.at(0).tensor->shape(), sample.shape);
        sample.config = R"({"model_type": "gpt2"})";
        const TensorPtr turned = open(sample)->entries.at(0).tensor;
        QCOMPARE(turned->shape(), (Shape{96, 40}));
        QVERIFY(turned->valuesIn(1, 1).front() == sample.values[96]);
    }

    void leavesAloneWhatIsNoQuantisedWeight() {
        const TensorPtr one = tensorOf({1}, {1});
        Tensors tensors = quantisedSample("awq").parts;
        tensors.insert(tensors.end(), {{"m.weight", one},
                                       {"n.weight", one},
                                       {"n.weight_scale", one},
                                       {"q", randomBits(DType::F8E4M3Fn, 4, 1)},
                                       {"q_scale", one}});
        QVERIFY(openDump(m_folder->write("model.safetensors", safetensorsFile(tensors)))->weights.empty());
    }

    void warnsOfWhatItHasToAssume() {
        QuantisedSample sample{.parts = {{"m.weight", reshaped(randomBits(DType::U32, 16, 1), {1, 16})},
                                         {"m.scales", tensorOf({1, 2}, {1, 1})},
                                         {"m.biases", tensorOf({1, 2}, {0, 0})}}};
        CHECK_CONTAINS(open(sample)->warnings.at(0).text(), "default of 64");
        sample.config = "{'quantization': 4}";
        CHECK_CONTAINS(open(sample)->warnings.at(0).text(), "config.json");
        QVERIFY(openDump(m_folder->path("model.safetensors"))->warnings.empty());
    }

    void readsTorchaoAndNamesTheClassesThatItDoesNot() {
        using namespace opcodes;
        TorchWriter writer;
        const std::vector<std::pair<std::string, std::string>> state{
            {"qdata", writer.tensor(*tensorInMemory(DType::I8, {2, 2}, std::vector<std::int8_t>{1, -2, 3, 4}))},
            {"scale", writer.tensor(*tensorOf({2}, {0.5, 2}))},
            {"block_size", list({integer(2), integer(1)})},
            {"act_scale", writer.tensor(*tensorOf({}, {7}))}};
        const DumpPtr dump = dequantised(openDump(m_folder->write(
            "ao.pt", writer.file(dict({{"a", subclass("Int8Tensor", state)}, {"b", subclass("Int4Tensor", state)}})))));
        CHECK_TEXT(describe(*dump), "a int8/2x1 [2, 2] 0.5 -4 1.5 8; a.act_scale f32 [] 7; b unread");
        CHECK_CONTAINS(dump->warnings.at(0).text(), "Int4Tensor");
        QVERIFY(dump->plain.empty());
        CHECK_CONTAINS(
            describe(*dequantised(openDump(m_folder->write("w.pt", writer.file(subclass("Int8Tensor", state)))))),
            "w int8/2x1 [2, 2] 0.5");
    }

    void readsTorchaoInSafetensors() {
        const std::string header =
            QString("{'__metadata__': {'m.weight': '{`_type`: `IntxUnpackedToInt8Tensor`, `_data`: {`block_size`: [2],"
                    " `target_dtype`: {`_data`: `int4`}}, `_tensor_data_names`: [`qdata`, `scale`]}'},"
                    " 'm._weight_qdata': {'dtype': 'I8', 'shape': [4], 'data_offsets': [0, 4]},"
                    " 'm._weight_scale': {'dtype': 'I8', 'shape': [2], 'data_offsets': [4, 6]}}")
                .replace('`', "\\'")
                .replace('\'', '"')
                .toStdString();
        std::string file;
        appendNumber<std::uint64_t>(file, header.size());
        CHECK_TEXT(describe(*dequantised(openDump(m_folder->write("ao", file + header + "\1\2\3\xFF\1\2")))),
                   "m.weight int4/g2 [4] 1 2 6 -2");
    }

    void readsTypesOfFewerThanEightBits() {
        const auto raw = [&](const std::string& dtype, const std::string& bytes) {
            return describe(*openDump(m_folder->write("x.bin", bytes), parseRawOptions(dtype, "")));
        };
        CHECK_TEXT(raw("f4_e2m1", "\x71\xF9"), "x f4_e2m1 [4] 0.5 6 -0.5 -6");
        CHECK_TEXT(raw("i4", "\x87"), "x i4 [2] 7 -8");
        CHECK_TEXT(raw("u2", "\xE4"), "x u2 [4] 0 1 2 3");
        CHECK_TEXT(raw("f6_e2m3", "\xC1\x87\xFC"), "x f6_e2m3 [4] 0.125 7.5 1 -7.5");
        CHECK_TEXT(raw("f6_e3m2", "\xC1\x87\xFC"), "x f6_e3m2 [4] 0.0625 28 0.5 -28");
        CHECK_CONTAINS(errorOf([&] { raw("f6_e2m3", "ab"); }), "6 bits");
    }
};

const Registered<QuantisedTest> registered;

} // namespace ts::test::quantised_test

#include "QuantisedTest.moc"
