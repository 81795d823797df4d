#include "core/dumps/NpyHeader.h"
#include "tests/support/Checks.h"
#include "tests/support/Dumps.h"
#include "tests/support/Files.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"

#include <hdf5.h>

namespace ts::test::formats_test {

using namespace std::string_literals;

class FormatsTest : public QObject {
    Q_OBJECT
    Scratch m_folder;
    const TensorPtr m_pair = tensorOf({2}, {1, -0.5});

    DumpPtr open(const std::string& name, const std::string& content, const RawOptions& raw = {}) const {
        return openDump(m_folder.write(name, content), raw);
    }

private slots:
    void readsEverySafetensorsDTypeWhateverTheExtension() {
        for (const DTypeInfo& info : allDTypes()) {
            if (info.safetensors.empty())
                continue;
            const TensorPtr tensor = randomBits(info.type, 9, 1);
            const DumpPtr dump = open("misnamed.npy", safetensorsFile({{"w", tensor}}));
            CHECK_TEXT(dump->format, "safetensors");
            QVERIFY(dump->entries.at(0).tensor->type() == info.type);
            QVERIFY(bytesOf(*dump->entries.at(0).tensor) == bytesOf(*tensor));
        }
    }

    void listsSafetensorsNaturally() {
        CHECK_TEXT(describe(*open("a", safetensorsFile({{"l10", tensorOf({}, {3})}, {"l2", tensorOf({0, 4}, {})}}))),
                   "l2 f32 [0, 4]; l10 f32 [] 3");
    }

    void readsBigEndianFortranNpy() {
        const std::string header = "{'shape': (2L, 2L), 'fortran_order': True, 'descr': '>i2'}";
        CHECK_TEXT(describe(*open("m.npy", npyFile(header, "\0\1\0\2\0\3\1\0"s))), "m i16 [2, 2] 1 3 2 256");
    }

    void keepsTheOrderOfAnNpzAndSkipsStrings() {
        const std::string words = npyFile("{'descr': '<U1', 'fortran_order': False, 'shape': ()}", "a\0\0\0"s);
        const DumpPtr dump =
            open("a.npz", zipFile({{"z.npy", npyFile(*m_pair)}, {"words.npy", words}, {"a.npy", npyFile(*m_pair)}}));
        CHECK_TEXT(describe(*dump), "z f32 [2] 1 -0.5; a f32 [2] 1 -0.5");
        CHECK_CONTAINS(dump->warnings.at(0).text(), "words");
    }

    void seeksInADeflatedMember() {
        constexpr Index count = 3'000'000;
        const DumpPtr dump = open("big.npz", zipFile({{"x.npy", npyFile(*tensorOf({count}, counting(count)))}}, true));
        for (const Index first : {count - 2, Index{5}, count / 2, count / 3})
            QVERIFY(dump->entries.at(0).tensor->valuesIn(first, 2).back() == first + 1);
    }

    void dequantisesGgufBlocks() {
        const std::string half = bytesOf(*tensorOf({1}, {0.5}, DType::F16));
        const DumpPtr dump = open("m.gguf", ggufFile({{"plain", {1, 2}, 0, bytesOf(*m_pair)},
                                                      {"eight", {32}, 8, half + std::string(31, '\4') + "\xFA"},
                                                      {"four", {32}, 2, half + std::string(16, '\xF1')},
                                                      {"exotic", {256}, 16, std::string(66, '\0')}}));
        QCOMPARE(dump->entries.size(), 4);
        CHECK_TEXT(dump->lossText(), "1 tensor could not be read");
        QCOMPARE(dump->entries[0].tensor->shape(), (Shape{1, 2}));
        QVERIFY(dump->entries[1].tensor->valuesIn(30, 2) == (std::vector<Wide>{2, -3}));
        QVERIFY(dump->entries[2].tensor->valuesIn(15, 2) == (std::vector<Wide>{-3.5, 3.5}));
        QVERIFY(dump->entries[2].tensor->dtypeName() == "q4_0");
        CHECK_CONTAINS(dump->warnings.at(0).text(), "exotic");
    }

    void readsChunkedHdf5AndFollowsNoLinkOutOfIt() {
        const std::array<hsize_t, 2> extents{2, 3};
        const std::array<hsize_t, 2> chunk{1, 2};
        const hid_t file = H5Fcreate(m_folder.path("a.h5").c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
        const hid_t group = H5Gcreate2(file, "block", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
        const hid_t space = H5Screate_simple(2, extents.data(), nullptr);
        const hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
        H5Pset_chunk(layout, 2, chunk.data());
        H5Pset_deflate(layout, 4);
        const hid_t dataset = H5Dcreate2(group, "attn", H5T_IEEE_F32BE, space, H5P_DEFAULT, layout, H5P_DEFAULT);
        H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, counting(6).data());
        H5Lcreate_soft("/block", group, "loop", H5P_DEFAULT, H5P_DEFAULT);
        H5Lcreate_external("other.h5", "/x", file, "outside", H5P_DEFAULT, H5P_DEFAULT);
        for (const hid_t id : {dataset, layout, space, group, file})
            H5Idec_ref(id);

        const DumpPtr dump = openDump(m_folder.path("a.h5"));
        CHECK_TEXT(describe(*dump), "block/attn f32 [2, 3] 0 1 2 3 4 5");
        CHECK_CONTAINS(dump->warnings.at(0).text(), "outside");
        CHECK_CONTAINS(errorOf([&] { open("cut.h5", m_folder.read("a.h5").substr(0, 900)); }), "damaged");
    }

    void fillsInTheShapeOfRawData() {
        const std::string bytes = bytesOf(*tensorOf({6}, counting(6), DType::BF16));
        CHECK_TEXT(describe(*open("x.bin", bytes, parseRawOptions("bf16", "-1,3"))), "x bf16 [2, 3] 0 1 2 3 4 5");
        CHECK_CONTAINS(errorOf([&] { open("x.bin", bytes, parseRawOptions("f32", "2,2")); }), "16");
        CHECK_CONTAINS(errorOf([&] { open("x.bin", bytes); }), "--dtype");
    }

    void followsAnIndexWithinItsFolderOnly() {
        m_folder.write("model/s1.safetensors", safetensorsFile({{"b", m_pair}}));
        m_folder.write("model/s2.bin", torchFile({{"a", m_pair}}));
        const std::string expected = "a f32 [2] 1 -0.5; b f32 [2] 1 -0.5";
        CHECK_TEXT(describe(*open("model/m.index.json", R"({"weight_map": {"b": "s1.safetensors", "a": "s2.bin"}})")),
                   expected);
        CHECK_TEXT(describe(*openDump(m_folder.path("model"))), expected);
        CHECK_CONTAINS(errorOf([&] { open("sub/i.json", R"({"weight_map": {"a": "../model/s2.bin"}})"); }), "../model");
    }

    void listsWhatItCanOfAFolder() {
        m_folder.write("run/step_10/logits.npy", npyFile(*m_pair));
        m_folder.write("run/step_2/acts.pt", torchFile({{"mlp.out", m_pair}}));
        m_folder.write("run/cut.pt", torchFile({{"x", m_pair}}).substr(0, 90));
        m_folder.write("run/.hidden.npy", npyFile(*m_pair));
        m_folder.write("run/README.md", "notes");
        const DumpPtr dump = openDump(m_folder.path("run"));
        CHECK_TEXT(describe(*dump), "cut unread; step_2/acts/mlp.out f32 [2] 1 -0.5; step_10/logits f32 [2] 1 -0.5");
        QCOMPARE(dump->warnings.size(), 1);
        CHECK_CONTAINS(dump->warnings[0].file, "cut.pt");
    }
};

const Registered<FormatsTest> registered;

} // namespace ts::test::formats_test

#include "FormatsTest.moc"
