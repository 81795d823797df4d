#pragma once

// The bytes of ONNX, Flax, Polygraphy and DCP files, written without the code that reads them.
#include "tests/support/Files.h"
#include "tests/support/Scratch.h"

namespace ts::test {

namespace onnx {
std::string number(std::uint64_t field, std::uint64_t value);
std::string nested(std::uint64_t field, const std::string& data);
/// `values` are the fields that hold them.
std::string tensor(const std::string& name, const Shape& shape, std::uint64_t type, const std::string& values);
std::string external(const std::string& location, const std::string& offset = "0");
/// These two are fields of a graph.
std::string initializer(const std::string& proto);
std::string node(const std::string& type, const std::string& output, const std::string& attribute);
std::string model(const std::string& graph);
} // namespace onnx

namespace msgpack {
std::string text(const std::string& value);
std::string integer(Index value);
std::string map(const std::vector<std::pair<std::string, std::string>>& entries);
/// Extension 3 is a NumPy scalar.
std::string array(const Tensor& tensor, char extension = 1);
} // namespace msgpack

/// Polygraphy's JSON of an array, and of the outputs of runners with their iterations.
std::string polygraphyArray(const Tensor& tensor);
std::string polygraphyResults(const std::vector<std::pair<std::string, std::vector<Tensors>>>& runners);

/// Collects the files of a torch.distributed.checkpoint.
class DcpWriter {
public:
    /// The first chunk goes to rank 0, and so on.
    void add(const std::string& name, const Tensor& whole, const std::vector<Box>& chunks);
    /// `value` is opcodes.
    void addPlain(const std::string& name, const std::string& value);

    std::string metadata() const;
    /// By rank.
    const std::vector<std::string>& files() const { return m_files; }
    /// Returns the folder's path.
    std::string write(const Scratch& scratch, const std::string& folder) const;

    /// Put before the name of each rank's file in the metadata.
    std::string pathPrefix;

private:
    void store(const std::string& name, const std::string& offsets, std::size_t rank, const std::string& bytes);

    std::vector<std::pair<std::string, std::string>> m_items;
    std::string m_storage;
    std::vector<std::string> m_files;
};

/// "w" holds 0 to 11 as [3, 4], in three chunks and an empty one; "step" is 7, and the plain value "epoch" is 3.
DcpWriter sampleCheckpoint(const std::string& pathPrefix = {});

/// A .keras archive with "layers/dense/vars/0", plain, and "layers/dense/vars/1", compressed. Each holds 0 to 5.
std::string kerasFile(bool deflate);

} // namespace ts::test
