#include "core/results/Seal.h"

#include "core/base/InputFile.h"

#include <fmt/format.h>
#include <isa-l/crc.h>

#include <algorithm>

namespace ts::results {
namespace {

constexpr std::string_view sealPrefix = "\ntensorscope crc32 ";
constexpr std::size_t sealSize = sealPrefix.size() + 9;

std::string sealOf(const Bytes& file, std::uint64_t size) {
    constexpr std::uint64_t step = 1U << 20U;
    std::uint32_t crc = 0;
    for (std::uint64_t at = 0; at < size; at += step) {
        const std::string piece = file.read(at, std::min(step, size - at));
        crc = crc32_gzip_refl(crc, reinterpret_cast<const unsigned char*>(piece.data()), piece.size());
    }
    return fmt::format("{}{:08x}\n", sealPrefix, crc);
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
