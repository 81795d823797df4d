#include "core/results/Replanning.h"

#include "core/base/Text.h"
#include "core/dumps/Formats.h"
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

/// Of a file in a folder.
bool wasListedAtFirst(const std::string& file) {
    return isAmong(extensionOf(file),
                   "pt pth ckpt npz npy gguf h5 hdf5 safetensors bin raw pkl pdparams pdopt pdtensor") ||
           isAmong(formatKeyOf(file), "torch npy gguf hdf5 torch-legacy safetensors pickle index");
}

} // namespace

DumpPtr asFirstReleaseRead(Dump dump) {
    if (dump.format == "folder")
        std::erase_if(dump.files, [&](const std::string& file) {
            return isBehindLinkedSubfolder(file, dump.path) || !wasListedAtFirst(file);
        });
    else if (dump.format == "index")
        std::erase_if(dump.files,
                      [&](const std::string& file) { return file != dump.path && !wasListedAtFirst(file); });
    else if (!dump.hasSteps())
        dump.files = {dump.path};
    for (DumpEntry& entry : dump.entries)
        if (entry.place && entry.place->written)
            std::tie(entry.place->step, entry.place->dumpIndex) = *entry.place->written;
    if (dump.hasSteps())
        sortByPlace(dump.entries);
    return std::make_shared<const Dump>(std::move(dump));
}

std::vector<PairRow> arrangedLike(const std::vector<PairRow>& stored, const std::vector<PairRow>& planned) {
    std::multimap<std::string, const PairRow*> unused;
    for (const PairRow& row : planned)
        unused.emplace(row.label(), &row);
    std::vector<PairRow> rows = stored;
    for (PairRow& row : rows) {
        const auto found = unused.lower_bound(row.label());
        const PairRow again =
            found != unused.end() && found->first == row.label() ? *unused.extract(found).mapped() : PairRow();
        if (row.baseline && row.target)
            row = again;
        else if (row.baseline && again.baseline && again.baseline->shape() == row.baseline->shape())
            row.baseline = again.baseline;
        else if (row.target && again.target && again.target->shape() == row.target->shape())
            row.target = again.target;
    }
    return rows;
}

} // namespace ts::results
