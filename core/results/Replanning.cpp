#include "core/results/Replanning.h"

#include "core/dumps/Sglang.h"

#include <filesystem>
#include <tuple>

namespace ts::results {

DumpPtr asFirstReleaseRead(Dump dump) {
    namespace fs = std::filesystem;
    std::erase_if(dump.files, [&](const std::string& file) {
        std::error_code ignored;
        fs::path folder = dump.path;
        for (const fs::path& part : fs::path(file).lexically_relative(dump.path).parent_path()) {
            folder /= part;
            if (fs::is_symlink(folder, ignored))
                return dump.format == "folder";
        }
        return false;
    });
    for (DumpEntry& entry : dump.entries)
        if (entry.place && entry.place->written)
            std::tie(entry.place->step, entry.place->dumpIndex) = *entry.place->written;
    if (dump.hasSteps())
        sortByPlace(dump.entries);
    return std::make_shared<const Dump>(std::move(dump));
}

} // namespace ts::results
