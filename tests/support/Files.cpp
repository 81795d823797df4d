#include "tests/support/Files.h"

#include "core/base/Text.h"
#include "core/dumps/NpyHeader.h"
#include "tests/support/Seeds.h"
#include "tests/support/Tensors.h"

#include <QByteArray>

namespace ts::test {
namespace {

template <class... Numbers> std::string packed(Numbers... numbers) {
    std::string bytes;
    (appendNumber(bytes, numbers), ...);
    return bytes;
}

std::uint16_t u16(std::size_t value) {
    return static_cast<std::uint16_t>(value);
}
std::uint32_t u32(std::size_t value) {
    return static_cast<std::uint32_t>(value);
}

std::uint32_t crcOf(const std::string& data) {
    std::uint32_t crc = ~0U;
    for (const char byte : data) {
        crc ^= static_cast<unsigned char>(byte);
        for (int bit = 0; bit < 8; ++bit)
            crc = (crc >> 1U) ^ ((crc & 1U) != 0 ? 0xEDB88320 : 0);
    }
    return ~crc;
}

/// qCompress puts a length and zlib's header before the stream, and a checksum after it.
std::string deflated(const std::string& data) {
    return qCompress(QByteArray::fromStdString(data), 1).sliced(6).chopped(4).toStdString();
}

std::string integers(const Shape& values) {
    opcodes::Parts items;
    for (const Index value : values)
        items.push_back(opcodes::integer(value));
    return opcodes::tuple(items);
}

} // namespace

std::string safetensorsFile(const Tensors& tensors) {
    std::vector<std::string> entries;
    std::string data;
    for (const NamedTensor& named : tensors) {
        const Index begin = std::ssize(data);
        data += bytesOf(*named.tensor);
        entries.push_back('"' + named.name + R"(":{"dtype":")" + std::string(infoOf(named.tensor->type()).safetensors) +
                          R"(","shape":)" + toText(named.tensor->shape()) + R"(,"data_offsets":)" +
                          toText({begin, std::ssize(data)}) + "}");
    }
    const std::string header = seed("{" + join(entries, ",") + "}");
    return packed(header.size()) + header + data;
}

std::string npyFile(const std::string& header, const std::string& data) {
    return "\x93NUMPY" + packed(u16(1), u16(header.size() + 1)) + seed(header) + "\n" + data;
}

std::string npyFile(const Tensor& tensor) {
    return npyHeader(tensor.type(), tensor.shape()) + bytesOf(tensor);
}

std::string gzipped(const std::string& content) {
    std::string file("\x1F\x8B\x08\0\0\0\0\0\0\x03", 10);
    file += content.empty() ? std::string("\x03\0", 2) : deflated(content);
    appendNumber(file, crcOf(content));
    appendNumber(file, u32(content.size()));
    return file;
}

std::string zipFile(const std::vector<std::pair<std::string, std::string>>& members, bool deflate) {
    std::string body;
    std::string directory;
    for (const auto& [name, content] : members) {
        const bool packs = deflate && !content.empty();
        const std::string stored = packs ? deflated(content) : content;
        const std::string fields = packed(u16(20), u16(0), u16(packs ? 8 : 0), u32(0), crcOf(content),
                                          u32(stored.size()), u32(content.size()), u16(name.size()), u16(0));
        directory.append("PK\1\2" + packed(u16(20))).append(fields);
        directory.append(packed(u16(0), u32(0), u32(0), u32(body.size()))).append(name);
        body.append("PK\3\4").append(fields).append(name).append(stored);
    }
    return body + directory + "PK\5\6" +
           packed(u32(0), u16(members.size()), u16(members.size()), u32(directory.size()), u32(body.size()), u16(0));
}

namespace opcodes {

std::string integer(Index value) {
    return "\x8a\x08" + packed(value);
}
std::string text(const std::string& value) {
    return "X" + packed(u32(value.size())) + value;
}
std::string bytes(const std::string& value) {
    return "B" + packed(u32(value.size())) + value;
}
std::string tuple(const Parts& items) {
    return "(" + join(items, "") + "t";
}
std::string list(const Parts& items) {
    return "](" + join(items, "") + "e";
}
std::string global(const std::string& module, const std::string& name) {
    return "c" + module + "\n" + name + "\n";
}

std::string dict(const std::vector<std::pair<std::string, std::string>>& entries) {
    std::string result = "}(";
    for (const auto& [key, value] : entries)
        result += text(key) + value;
    return result + "u";
}

std::string call(const std::string& module, const std::string& name, const Parts& arguments) {
    return global(module, name) + tuple(arguments) + "R";
}

std::string storage(const std::string& kind, const std::string& key, Index count) {
    return tuple({text("storage"), global("torch", kind), text(key), text("cuda:0"), integer(count), "N"}) + "Q";
}

std::string view(const std::string& storage, Index offset, const Shape& shape, const Shape& strides) {
    return call(
        "torch._utils", "_rebuild_tensor_v2",
        {storage, integer(offset), integers(shape), integers(strides), "\x89", call("collections", "OrderedDict", {})});
}

std::string numpyArray(const Tensor& tensor) {
    const std::string dtype = call("numpy", "dtype", {text(std::string(infoOf(tensor.type()).numpy)), "\x89", "\x88"}) +
                              tuple({integer(3), text("<"), "N", "N", "N", integer(-1), integer(-1), integer(0)}) + "b";
    return call("numpy.core.multiarray", "_reconstruct", {global("numpy", "ndarray"), integers({0}), bytes("b")}) +
           tuple({integer(1), integers(tensor.shape()), dtype, "\x89", bytes(bytesOf(tensor))}) + "b";
}

} // namespace opcodes

std::string pickled(const std::string& value) {
    return seed("\x80\x02" + value + ".");
}

std::string TorchWriter::storage(const Tensor& tensor) {
    m_storages.emplace_back(bytesOf(tensor), tensor.count());
    return opcodes::storage(std::string(infoOf(tensor.type()).torchStorage) + "Storage",
                            std::to_string(m_storages.size() - 1), tensor.count());
}

std::string TorchWriter::tensor(const Tensor& tensor) {
    return opcodes::view(storage(tensor), 0, tensor.shape(), rowMajorStrides(tensor.shape()));
}

std::string TorchWriter::file(const std::string& root, bool deflate) const {
    std::vector<std::pair<std::string, std::string>> members{{"archive/data.pkl", pickled(root)}};
    for (std::size_t key = 0; key < m_storages.size(); ++key)
        members.emplace_back("archive/data/" + std::to_string(key), m_storages[key].first);
    return zipFile(members, deflate);
}

std::string TorchWriter::legacyFile(const std::string& root) const {
    opcodes::Parts keys;
    std::string data;
    for (const auto& [content, count] : m_storages) {
        keys.push_back(opcodes::text(std::to_string(keys.size())));
        data += packed(count) + content;
    }
    return pickled("\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19") + pickled(opcodes::integer(1001)) +
           pickled(opcodes::dict({{"little_endian", "\x88"}})) + pickled(root) + pickled(opcodes::list(keys)) + data;
}

std::string torchFile(const Tensors& tensors, bool deflate) {
    TorchWriter writer;
    std::vector<std::pair<std::string, std::string>> entries;
    for (const NamedTensor& named : tensors)
        entries.emplace_back(named.name, writer.tensor(*named.tensor));
    return writer.file(opcodes::dict(entries), deflate);
}

std::string ggufFile(const std::vector<GgufTensor>& tensors, const std::map<std::string, int>& metadata) {
    const auto text = [](const std::string& value) { return packed(value.size()) + value; };
    const auto align = [](std::string& bytes) { bytes.resize(divideUp(std::ssize(bytes), 32) * 32); };
    std::string head = "GGUF" + packed(u32(3), tensors.size(), metadata.size() + 1);
    for (const auto& [key, value] : metadata)
        head += text(key) + packed(u32(2), u16(value));
    head += text("tokens") + packed(u32(9), u32(8), Index{2}) + text("a") + text("bc");
    std::string data;
    for (const GgufTensor& tensor : tensors) {
        align(data);
        head += text(tensor.name) + packed(u32(tensor.shape.size()));
        for (std::size_t axis = tensor.shape.size(); axis-- > 0;)
            head += packed(tensor.shape[axis]);
        head += packed(tensor.type, data.size());
        data += tensor.data;
    }
    align(head);
    return seed(head + data);
}

} // namespace ts::test
