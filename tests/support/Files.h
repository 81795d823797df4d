#pragma once

// The bytes of dump files, written as PyTorch, NumPy and the others write them.

#include "core/dumps/FileIndex.h"

namespace ts::test {

using Tensors = std::vector<NamedTensor>;

std::string safetensorsFile(const Tensors& tensors);
/// Version 1, with the header's dict as given.
std::string npyFile(const std::string& header, const std::string& data);
std::string npyFile(const Tensor& tensor);
std::string gzipped(const std::string& content);
std::string zipFile(const std::vector<std::pair<std::string, std::string>>& members, bool deflate = false);

/// Each function gives the opcodes that leave one value on the stack.
namespace opcodes {
using Parts = std::vector<std::string>;
std::string integer(Index value);
std::string text(const std::string& value);
std::string bytes(const std::string& value);
std::string tuple(const Parts& items);
std::string list(const Parts& items);
std::string dict(const std::vector<std::pair<std::string, std::string>>& entries);
std::string global(const std::string& module, const std::string& name);
std::string call(const std::string& module, const std::string& name, const Parts& arguments);
/// A reference to the storage `key` of a class such as "FloatStorage".
std::string storage(const std::string& kind, const std::string& key, Index count);
std::string view(const std::string& storage, Index offset, const Shape& shape, const Shape& strides);
std::string numpyArray(const Tensor& tensor);
} // namespace opcodes

/// A whole pickle of one value.
std::string pickled(const std::string& value);

/// Collects the storages of a torch.save file while its pickle is put together.
class TorchWriter {
public:
    /// The opcodes of a reference to a new storage with the tensor's values.
    std::string storage(const Tensor& tensor);
    std::string tensor(const Tensor& tensor);
    std::string file(const std::string& root, bool deflate = false) const;
    std::string legacyFile(const std::string& root) const;

private:
    std::vector<std::pair<std::string, Index>> m_storages;
};

/// torch.save of a dict.
std::string torchFile(const Tensors& tensors, bool deflate = false);

struct GgufTensor {
    std::string name;
    Shape shape;
    std::uint32_t type;
    std::string data;
};
std::string ggufFile(const std::vector<GgufTensor>& tensors, const std::map<std::string, int>& metadata = {});

} // namespace ts::test
