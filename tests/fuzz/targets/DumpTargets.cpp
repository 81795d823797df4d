// Each target takes a whole file, or the bare header or pickle, around which it builds a file with sound lengths.
#include "core/dumps/Formats.h"
#include "tests/fuzz/targets/Targets.h"
#include "tests/support/Files.h"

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
}

/// False if the content is not of that format.
bool readAs(std::string_view key, const std::string& content, const ReadOptions& options = {}) {
    const DumpFormat& format = *std::ranges::find(dumpFormats(), key, &DumpFormat::key);
    ByteReader file(bytesInMemory(content, "input"));
    if (!format.recognises(file, options))
        return false;
    const FileIndex index = ts::readAs(format, file, options);
    for (std::size_t i = 0; i < std::min<std::size_t>(index.tensors.size(), 50); ++i)
        if (index.tensors[i].tensor)
            readValues(*index.tensors[i].tensor);
    for (const NamedValue& value : index.plain)
        plainText(value.value.json());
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
    if (!readAs("gguf", input))
        throwForeign();
}

} // namespace ts::fuzz
