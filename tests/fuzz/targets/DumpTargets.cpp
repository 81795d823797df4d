// Each target takes a whole file, or the bare header or pickle, around which it builds a file with sound lengths.
#include "core/base/Text.h"
#include "core/dumps/Formats.h"
#include "core/dumps/Weights.h"
#include "core/tensor/StoredTensor.h"
#include "tests/fuzz/targets/Outputs.h"
#include "tests/fuzz/targets/Targets.h"
#include "tests/support/Checkpoints.h"
#include "tests/support/Files.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"

#include <algorithm>

namespace ts::fuzz {
namespace {

const std::string someValues(512, '\x3C');

void readValues(const Tensor& tensor) {
    const Index count = std::min<Index>(tensor.count(), 300);
    tensor.valuesIn(0, count);
    tensor.valuesIn(tensor.count() - count, count);
    if (count == 0)
        return;
    Box middle{tensor.shape(), tensor.shape()};
    for (std::size_t axis = 0; axis < middle.start.size(); ++axis) {
        middle.start[axis] /= 2;
        middle.extent[axis] = std::min<Index>(middle.extent[axis] - middle.start[axis], axis < 4 ? 3 : 1);
    }
    tensor.valuesIn(middle);
    if (const TensorPtr stored = tensor.inFileOrder())
        readValues(*stored);
}

void readEntries(const Dump& dump) {
    for (std::size_t i = 0; i < std::min<std::size_t>(dump.entries.size(), 50); ++i)
        if (dump.entries[i].tensor)
            readValues(*dump.entries[i].tensor);
    for (const PlainEntry& value : dump.plain)
        plainText(value.value.json());
}

/// For a format that looks at its file's name, or at the files beside it.
void readFile(const std::string& name, const std::string& content) {
    readEntries(*dequantised(openDump(fileOf(name, content))));
}

/// From a line of QuantisedSample::outline(). Its bytes are repeated to fill the shape.
TensorPtr outlinedPart(const std::vector<std::string_view>& words, std::string_view line) {
    Layout layout{.type = findDType(&DTypeInfo::name, words[1]).value_or(DType::U8)};
    for (const std::string_view extent : split(words[2], ","))
        if (!extent.empty())
            layout.shape.push_back(parseNumber<Index>(extent).value_or(1));
    const std::size_t size = std::min<Index>(checkedCount(layout.shape).value_or(0), 1 << 16) * sizeOf(layout.type);
    std::string bytes(words[3].empty() ? "0" : line.substr(words[3].data() - line.data()));
    while (bytes.size() < size)
        bytes += bytes;
    return storedTensor(bytesInMemory(bytes), layout);
}

/// False if the content is not of that format.
bool readAs(std::string_view key, const std::string& content, const ReadOptions& options = {}) {
    const DumpFormat& format = *std::ranges::find(dumpFormats(), key, &DumpFormat::key);
    ByteReader file(bytesInMemory(content, "input"));
    if (!format.recognises(file, options))
        return false;
    const FileIndex index = ts::readAs(format, file, options);
    Dump dump;
    const auto path = std::make_shared<const std::string>("/no folder/input");
    for (const NamedTensor& tensor : index.tensors)
        dump.entries.push_back({.name = tensor.name,
                                .tensor = tensor.tensor,
                                .problem = tensor.problem,
                                .file = path,
                                .subclass = tensor.subclass});
    for (const NamedValue& value : index.plain)
        dump.plain.push_back({value.name, value.value});
    readEntries(dump);
    findQuantisedWeights(dump, {});
    if (!dump.weights.empty())
        readEntries(*dequantised(std::make_shared<const Dump>(dump)));
    return true;
}

[[noreturn]] void throwForeign() {
    throw NotADump({.cause = "another format"});
}

} // namespace

void readPickle(const std::string& input) {
    if (readAs("torch-legacy", input))
        return;
    if (!input.starts_with('\x80'))
        throwForeign();
    if (input.find("Storage") == std::string::npos && readAs("pickle", input))
        return;
    readAs("torch",
           test::zipFile({{"a/data.pkl", input}, {"a/data/0", someValues}, {"a/data/1", std::string(48, '\0')}}),
           {.isDumperFile = input.find("meta") != std::string::npos});
}

void readZip(const std::string& input) {
    if (!readAs("torch", input))
        throwForeign();
}

void readNpy(const std::string& input) {
    if (!readAs("npy", input.starts_with("{'") ? test::npyFile(input, someValues) : input))
        throwForeign();
}

void readSafetensors(const std::string& input) {
    std::string length;
    appendNumber<std::uint64_t>(length, input.size());
    if (!readAs("safetensors", input.starts_with("{\"") ? length + input + someValues : input))
        throwForeign();
}

void readGguf(const std::string& input) {
    if (input.find("split.") != std::string::npos) {
        fileOf("m-00002-of-00003.gguf",
               test::ggufFile({}, {{"split.no", 1}, {"split.count", 3}, {"split.tensors.count", 2}}));
        fileOf("m-00003-of-00003.gguf",
               test::ggufFile({}, {{"split.no", 2}, {"split.count", 3}, {"split.tensors.count", 2}}));
        readFile("m-00001-of-00003.gguf", input);
    } else if (!readAs("gguf", input)) {
        throwForeign();
    }
}

void readQuantised(const std::string& input) {
    const std::vector<std::string_view> lines = split(input, "\n");
    const auto config = std::make_shared<const std::string>(fileOf("config.json", std::string(lines.front())));
    Dump dump;
    for (const std::string_view line : std::span(lines).subspan(1))
        if (const std::vector<std::string_view> words = split(line, " "); words.size() >= 4)
            dump.entries.push_back(
                {.name = std::string(words[0]), .tensor = outlinedPart(words, line), .file = config});
    findQuantisedWeights(dump, {});
    readEntries(*dequantised(std::make_shared<const Dump>(dump)));
}

/// The input is the metadata. The ranks' files are those of sampleCheckpoint().
void readDcp(const std::string& input) {
    static const std::vector<std::string> files = test::sampleCheckpoint().files();
    for (std::size_t rank = 0; rank < files.size(); ++rank)
        fileOf("__" + std::to_string(rank) + "_0.distcp", files[rank]);
    if (input.find("checkpoint.metadata") == std::string::npos)
        throwForeign();
    readFile(".metadata", input);
}

void readOnnx(const std::string& input) {
    if (!input.starts_with('\x08') && !input.starts_with('\x10'))
        throwForeign();
    fileOf("lost", someValues);
    readFile(input.size() > 2 && input[2] == ':' ? "model.onnx" : "tensor.pb", input);
}

void readPolygraphy(const std::string& input) {
    if (!readAs("polygraphy", input))
        throwForeign();
}

void readFlax(const std::string& input) {
    if (!readAs("flax", input))
        throwForeign();
}

void readKeras(const std::string& input) {
    if (!input.starts_with("PK") || input.find("model.weights.h5") == std::string::npos)
        throwForeign();
    readFile("model.keras", input);
}

/// The index of a checkpoint whose model shards `a` and `b` each hold one tensor of their own name.
void readIndex(const std::string& input) {
    if (input.find("weight_map") == std::string::npos)
        throwForeign();
    for (const std::string name : {"a", "b"})
        fileOf("split/" + name, test::safetensorsFile({{name, test::tensorOf({2}, test::counting(2))}}));
    readFile("split/model.safetensors.index.json", input);
}

/// A folder of SGLang's forward hook. Each line has the names in one pass's file.
void readPasses(const std::string& input) {
    const std::vector<std::string_view> lines = split(input, "\n");
    if (lines.size() > 5 || input.size() > 300)
        throwForeign();
    const test::Scratch folder;
    for (std::size_t pass = 0; pass < lines.size(); ++pass) {
        test::Tensors tensors;
        for (const std::string_view name : split(lines[pass], " "))
            tensors.push_back({std::string(name), test::tensorOf({2}, test::counting(2))});
        if (!lines[pass].empty())
            folder.write("TP0_PP0_Rank0_pid1/Pass0000" + std::to_string(pass) + ".pt", test::torchFile(tensors));
    }
    readEntries(*openDump(folder.path()));
}

} // namespace ts::fuzz
