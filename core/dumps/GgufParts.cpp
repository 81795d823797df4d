// A GGUF file that is split into STEM-00001-of-00003.gguf and so on.
#include "core/dumps/GgufParts.h"

#include "core/dumps/NamedFiles.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace ts {
namespace {

/// The names of the other parts follow from that of one.
class PartNames {
public:
    PartNames(const std::filesystem::path& path, const GgufPart& part) : m_count(part.count) {
        const std::string name = path.filename();
        const std::string middle = numbering(part.number);
        const std::size_t at = name.rfind(middle);
        if (at == std::string::npos || part.number >= part.count || part.count > 99'999)
            throw Error({.file = path,
                         .cause = fmt::format("it is part {} of {} of a split GGUF file, but its name does not say so",
                                              part.number + 1, part.count),
                         .remedy = "give the parts their first names, such as model" + middle + ".gguf"});
        m_stem = name.substr(0, at);
        m_ending = name.substr(at + middle.size());
    }

    std::string operator[](std::uint64_t number) const { return m_stem + numbering(number) + m_ending; }

private:
    std::string numbering(std::uint64_t number) const { return fmt::format("-{:05}-of-{:05}", number + 1, m_count); }

    std::uint64_t m_count;
    std::string m_stem;
    std::string m_ending;
};

/// A folder reads each part as a file of its own. The first that is there speaks for those that are not.
void noteMissingParts(GgufPart& part, const std::filesystem::path& path) {
    const PartNames names(path, part);
    part.index.mayBeEmpty = true;
    std::vector<NamedTensor> missing;
    for (std::uint64_t number = 0; number < part.count; ++number) {
        const std::string other = path.parent_path() / names[number];
        if (std::error_code ignored; !std::filesystem::exists(other, ignored))
            missing.push_back({.name = fmt::format("part {} of {}", number + 1, part.count),
                               .problem = std::make_shared<Problem>(
                                   Problem{.file = other, .cause = "this part of a split GGUF file is missing"}),
                               .isWholeFile = true});
        else if (number < part.number)
            return;
    }
    std::ranges::move(missing, std::back_inserter(part.index.tensors));
}

void addLaterParts(GgufPart& first, const std::string& path, const Control& control) {
    const PartNames names(path, first);
    NamedFiles files(path);
    FileIndex& index = first.index;
    for (std::uint64_t number = 1; number < first.count; ++number) {
        control.check();
        ByteReader file(files.open(names[number]));
        GgufPart part = readGgufPart(file);
        if (part.number != number || part.count != first.count || part.tensorCount != first.tensorCount)
            throw Error({.file = file.path(),
                         .cause = fmt::format("it is not part {} of {} of {}", number + 1, first.count, path)});
        std::ranges::move(part.index.tensors, std::back_inserter(index.tensors));
    }
    if (first.tensorCount && first.tensorCount != index.tensors.size())
        throwDamaged(path, {},
                     fmt::format("its parts hold {} tensors, not {}", index.tensors.size(), *first.tensorCount));
    index.shards = files.paths();
    index.bytes = files.bytes();
}

} // namespace

FileIndex readGguf(ByteReader& file, const ReadOptions& options) {
    GgufPart part = readGgufPart(file);
    if (part.count <= 1 || options.isShard)
        return std::move(part.index);
    if (options.inFolder)
        noteMissingParts(part, file.path());
    else if (part.number == 0)
        addLaterParts(part, file.path(), options.control);
    else
        part.index.warnings.push_back(
            {.file = file.path(),
             .cause = fmt::format("it is only part {} of {} of a split GGUF file", part.number + 1, part.count),
             .remedy = "open the first part to read them all"});
    return std::move(part.index);
}

} // namespace ts
