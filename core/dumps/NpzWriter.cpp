#include "core/dumps/NpzWriter.h"

#include <fmt/format.h>
#include <isa-l/crc.h>

namespace ts {

std::string npyHeader(DType type, const Shape& shape) {
    std::string literal = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                      infoOf(type).numpy, fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
    literal.append(63 - (literal.size() + 10) % 64, ' ').push_back('\n');
    std::string header("\x93NUMPY\1\0", 8);
    appendNumber(header, static_cast<std::uint16_t>(literal.size()));
    return header + literal;
}

std::string npzArchive(const std::vector<NamedTensor>& tensors) {
    std::string archive;
    std::string directory;
    for (const NamedTensor& member : tensors) {
        const Tensor& tensor = *member.tensor;
        const std::string name = member.name + ".npy";
        std::string content = npyHeader(tensor.type(), tensor.shape());
        const std::size_t dataStart = content.size();
        content.resize(dataStart + tensor.count() * sizeOf(tensor.type()));
        tensor.readRange(0, tensor.count(), reinterpret_cast<std::byte*>(content.data() + dataStart));

        // The fields that the local header and the directory entry share: version 2.0, UTF-8 names, stored, 1980-01-01.
        std::string fields;
        for (const int value : {20, 0x800, 0, 0, 0x21})
            appendNumber(fields, static_cast<std::uint16_t>(value));
        appendNumber(fields,
                     crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(content.data()), content.size()));
        appendNumber(fields, static_cast<std::uint32_t>(content.size()));
        appendNumber(fields, static_cast<std::uint32_t>(content.size()));
        appendNumber(fields, static_cast<std::uint32_t>(name.size())); // and no extra field

        directory.append("PK\1\2\x14\0", 6).append(fields).append(10, '\0');
        appendNumber(directory, static_cast<std::uint32_t>(archive.size()));
        directory += name;
        archive.append("PK\3\4").append(fields).append(name).append(content);
    }
    std::string end("PK\5\6\0\0\0\0", 8);
    appendNumber(end, static_cast<std::uint16_t>(tensors.size()));
    appendNumber(end, static_cast<std::uint16_t>(tensors.size()));
    appendNumber(end, static_cast<std::uint32_t>(directory.size()));
    appendNumber(end, static_cast<std::uint32_t>(archive.size()));
    return archive + directory + end + std::string(2, '\0');
}

} // namespace ts
