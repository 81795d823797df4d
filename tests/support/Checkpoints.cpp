#include "tests/support/Checkpoints.h"

#include "core/base/Text.h"
#include "tests/support/EventFile.h"
#include "tests/support/Seeds.h"
#include "tests/support/Tensors.h"

#include <QByteArray>
#include <hdf5.h>

#include <array>

namespace ts::test {
namespace {

std::string bigEndian(std::uint64_t value, int bytes) {
    std::string text;
    while (bytes-- > 0)
        text += static_cast<char>(value >> 8 * bytes);
    return text;
}

std::string dcpObject(const std::string& type, const std::vector<std::pair<std::string, std::string>>& state) {
    return opcodes::call("torch.distributed.checkpoint.metadata", type, {}) + opcodes::dict(state) + "b";
}

std::string torchSize(const Shape& shape) {
    opcodes::Parts extents;
    for (const Index extent : shape)
        extents.push_back(opcodes::integer(extent));
    return opcodes::call("torch", "Size", {opcodes::tuple(extents)});
}

std::string distcpName(std::size_t rank) {
    return "__" + std::to_string(rank) + "_0.distcp";
}

} // namespace

namespace onnx {

std::string number(std::uint64_t field, std::uint64_t value) {
    return events::varint(field * 8) + events::varint(value);
}
std::string nested(std::uint64_t field, const std::string& data) {
    return events::nested(field, data);
}

std::string tensor(const std::string& name, const Shape& shape, std::uint64_t type, const std::string& values) {
    std::string proto;
    for (const Index extent : shape)
        proto += number(1, extent);
    return seed(proto + number(2, type) + (name.empty() ? "" : nested(8, name)) + values);
}

std::string external(const std::string& location, const std::string& offset) {
    return nested(13, nested(1, "location") + nested(2, location)) +
           nested(13, nested(1, "offset") + nested(2, offset)) + number(14, 1);
}

std::string initializer(const std::string& proto) {
    return nested(5, proto);
}
std::string node(const std::string& type, const std::string& output, const std::string& attribute) {
    return nested(1, nested(2, output) + nested(4, type) + nested(5, attribute));
}
std::string model(const std::string& graph) {
    return seed(number(1, 10) + nested(7, graph));
}

} // namespace onnx

namespace msgpack {

std::string text(const std::string& value) {
    return "\xD9" + bigEndian(value.size(), 1) + value;
}
std::string integer(Index value) {
    return "\xD2" + bigEndian(value, 4);
}

std::string map(const std::vector<std::pair<std::string, std::string>>& entries) {
    std::string bytes = bigEndian(0x80 + entries.size(), 1);
    for (const auto& [key, value] : entries)
        bytes += text(key) + value;
    return seed(bytes);
}

std::string array(const Tensor& tensor, char extension) {
    std::string inner = "\x93" + bigEndian(0x90 + tensor.shape().size(), 1);
    for (const Index extent : tensor.shape())
        inner += integer(extent);
    const std::string data = bytesOf(tensor);
    inner += text(std::string(infoOf(tensor.type()).torchName)) + "\xC6" + bigEndian(data.size(), 4) + data;
    return "\xC9" + bigEndian(inner.size(), 4) + extension + inner;
}

} // namespace msgpack

std::string polygraphyArray(const Tensor& tensor) {
    TorchWriter writer;
    const bool isTorch = tensor.type() == DType::BF16;
    const std::string file = isTorch ? writer.file(writer.tensor(tensor)) : npyFile(tensor);
    return (isTorch ? R"({"tensor": ")" : R"({"array": ")") + QByteArray::fromStdString(file).toBase64().toStdString() +
           R"(", "polygraphy_class": "ndarray"})";
}

std::string polygraphyResults(const std::vector<std::pair<std::string, std::vector<Tensors>>>& runners) {
    std::vector<std::string> list;
    for (const auto& [runner, iterations] : runners) {
        std::vector<std::string> results;
        for (const Tensors& iteration : iterations) {
            std::vector<std::string> outputs;
            for (const NamedTensor& output : iteration)
                outputs.push_back('"' + output.name + R"(": {"values": )" + polygraphyArray(*output.tensor) + "}");
            results.push_back(R"({"outputs": {)" + join(outputs, ", ") + R"(}, "runtime": NaN, "runner_name": "r"})");
        }
        list.push_back("[\"" + runner + "\", [" + join(results, ", ") + "]]");
    }
    return seed(R"({"lst": [)" + join(list, ",\n") + R"(], "polygraphy_class": "RunResults"})");
}

void DcpWriter::store(const std::string& name, const std::string& offsets, std::size_t rank, const std::string& bytes) {
    m_files.resize(std::max(m_files.size(), rank + 1));
    m_storage += dcpObject("MetadataIndex", {{"fqn", opcodes::text(name)}, {"offset", offsets}}) +
                 dcpObject("_StorageInfo", {{"relative_path", opcodes::text(pathPrefix + distcpName(rank))},
                                            {"offset", opcodes::integer(std::ssize(m_files[rank]))},
                                            {"length", opcodes::integer(std::ssize(bytes))}});
    m_files[rank] += bytes;
}

void DcpWriter::add(const std::string& name, const Tensor& whole, const std::vector<Box>& chunks) {
    opcodes::Parts listed;
    for (const Box& box : chunks) {
        const std::vector<Wide> values = whole.valuesIn(box);
        TorchWriter writer;
        store(name, torchSize(box.start), listed.size(),
              writer.file(writer.tensor(*tensorOf(box.extent, {values.begin(), values.end()}, whole.type()))));
        listed.push_back(
            dcpObject("ChunkStorageMetadata", {{"offsets", torchSize(box.start)}, {"sizes", torchSize(box.extent)}}));
    }
    const std::string properties =
        opcodes::call("torch.distributed.checkpoint.metadata", "TensorProperties", {}) +
        opcodes::tuple({opcodes::global("torch", std::string(infoOf(whole.type()).torchName)), "N"}) + "b";
    m_items.emplace_back(name, dcpObject("TensorStorageMetadata", {{"properties", properties},
                                                                   {"size", torchSize(whole.shape())},
                                                                   {"chunks", opcodes::list(listed)}}));
}

void DcpWriter::addPlain(const std::string& name, const std::string& value) {
    store(name, "N", 0, TorchWriter().file(value));
    m_items.emplace_back(name, dcpObject("BytesStorageMetadata", {}));
}

std::string DcpWriter::metadata() const {
    return pickled(dcpObject(
        "Metadata", {{"state_dict_metadata", opcodes::dict(m_items)}, {"storage_data", "}(" + m_storage + "u"}}));
}

std::string DcpWriter::write(const Scratch& scratch, const std::string& folder) const {
    for (std::size_t rank = 0; rank < m_files.size(); ++rank)
        scratch.write(folder + "/" + distcpName(rank), m_files[rank]);
    scratch.write(folder + "/.metadata", metadata());
    return scratch.path(folder);
}

DcpWriter sampleCheckpoint(const std::string& pathPrefix) {
    DcpWriter writer;
    writer.pathPrefix = pathPrefix;
    writer.add("w", *tensorOf({3, 4}, counting(12)),
               {{{0, 0}, {2, 1}}, {{2, 0}, {1, 4}}, {{0, 1}, {2, 3}}, {{3, 0}, {0, 4}}});
    writer.add("step", *tensorOf({}, {7}, DType::I64), {Box()});
    writer.addPlain("epoch", opcodes::integer(3));
    return writer;
}

std::string kerasFile(bool deflate) {
    const Scratch scratch;
    const std::array<hsize_t, 2> extents{2, 3};
    const hid_t file = H5Fcreate(scratch.path("w.h5").c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t space = H5Screate_simple(2, extents.data(), nullptr);
    const hid_t links = H5Pcreate(H5P_LINK_CREATE);
    const hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_create_intermediate_group(links, 1);
    for (const char* name : {"layers/dense/vars/0", "layers/dense/vars/1"}) {
        const hid_t dataset = H5Dcreate2(file, name, H5T_IEEE_F32LE, space, links, layout, H5P_DEFAULT);
        H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, counting(6).data());
        H5Idec_ref(dataset);
        H5Pset_chunk(layout, 2, extents.data());
        H5Pset_deflate(layout, 4);
    }
    for (const hid_t id : {layout, links, space, file})
        H5Idec_ref(id);
    return seed(zipFile({{"config.json", "{}"}, {"model.weights.h5", scratch.read("w.h5")}}, deflate));
}

} // namespace ts::test
