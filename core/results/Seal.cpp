#include "core/results/Seal.h"

#include "core/base/InputFile.h"
#include "core/dumps/Checksummed.h"

#include <fmt/format.h>

namespace ts::results {
namespace {

constexpr std::string_view sealPrefix = "\ntensorscope crc32 ";
constexpr std::size_t sealSize = sealPrefix.size() + 9;

std::string sealOf(const Bytes& file, std::uint64_t size) {
    return fmt::format("{}{:08x}\n", sealPrefix, crcOf(file, size));
}

std::string endingOf(const Bytes& file) {
    return file.size() < sealSize ? "" : file.read(file.size() - sealSize, sealSize);
}

} // namespace

void seal(OutputFile& file) {
    const BytesPtr content = openInputFile(file.seekablePath());
    file.writeAt(content->size(), sealOf(*content, content->size()));
}

bool hasSeal(const std::string& path) {
    return endingOf(*openInputFile(path)).starts_with(sealPrefix);
}

bool matchesSeal(const std::string& path) {
    const BytesPtr file = openInputFile(path);
    return file->size() >= sealSize && endingOf(*file) == sealOf(*file, file->size() - sealSize);
}

} // namespace ts::results
