#include "core/results/Replanning.h"

#include "core/dumps/Sglang.h"

#include <filesystem>
#include <tuple>

namespace ts::results {
namespace {

bool isBehindLinkedSubfolder(const std::filesystem::path& file, std::filesystem::path folder) {
    const std::filesystem::path subfolders = file.lexically_relative(folder).parent_path();
    std::error_code ignored;
    for (const std::filesystem::path& part : subfolders) {
        folder /= part;
        if (std::filesystem::is_symlink(folder, ignored))
            return true;
    }
    return false;
}

} // namespace

DumpPtr asFirstReleaseRead(Dump dump) {
    if (dump.format == "folder")
        std::erase_if(dump.files, [&](const std::string& file) { return isBehindLinkedSubfolder(file, dump.path); });
    for (DumpEntry& entry : dump.entries)
        if (entry.place && entry.place->written)
            std::tie(entry.place->step, entry.place->dumpIndex) = *entry.place->written;
    if (dump.hasSteps())
        sortByPlace(dump.entries);
    return std::make_shared<const Dump>(std::move(dump));
}

} // namespace ts::results
