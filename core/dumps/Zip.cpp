// The formats that are zip files: torch, TorchScript, npz and Keras.
#include "core/base/Text.h"
#include "core/dumps/Formats.h"
#include "core/dumps/Keras.h"
#include "core/dumps/pickle/TensorWalk.h"

#include <algorithm>

namespace ts {
namespace {

/// The one folder that holds data.pkl, with its slash.
std::optional<std::string> torchRoot(const ZipArchive& zip) {
    for (const ZipArchive::Member& member : zip.members())
        if (const std::size_t slash = member.name.find('/');
            slash != std::string::npos && std::string_view(member.name).substr(slash) == "/data.pkl")
            return member.name.substr(0, slash + 1);
    return std::nullopt;
}

FileIndex readTorchZip(ByteReader& file, const ZipArchive& zip, const std::string& root, const ReadOptions& options) {
    pickle::Storages storages;
    if (const ZipArchive::Member* order = zip.find(root + "byteorder")) {
        const std::string text = zip.openToRead(*order)->read(0, std::min<std::uint64_t>(order->size, 16));
        storages.bigEndian = trimmed(text) == "big";
        if (!storages.bigEndian && trimmed(text) != "little")
            throwDamaged(file.path(), "member '" + order->name + "'", "it says neither little nor big");
    }
    const auto walk = [&](const std::string& stem, const pickle::WalkOptions& how) {
        storages.find = [&](const std::string& key) {
            const ZipArchive::Member* member = zip.find(root + stem + "/" + key);
            return member ? zip.open(*member) : nullptr;
        };
        const std::string name = stem + ".pkl";
        ByteReader reader(zip.openToRead(*zip.find(root + name)), name);
        pickle::Document document(reader, *options.budget);
        return pickle::findTensors(document, storages, how, options);
    };
    FileIndex index = walk("data", {});
    if (!zip.find(root + "constants.pkl"))
        return index;

    index.format = "torchscript";
    FileIndex constants = walk("constants", {.prefix = "CONSTANTS.c"});
    std::ranges::move(constants.tensors, std::back_inserter(index.tensors));
    std::ranges::move(constants.warnings, std::back_inserter(index.warnings));
    if (index.tensors.size() == 1 && index.tensors.front().name == "0") // how C++ saves one tensor
        index.tensors.front().named = false;
    return index;
}

FileIndex readNpz(ByteReader& file, const ZipArchive& zip, const ReadOptions& options) {
    FileIndex index{.format = "npz"};
    // A second np.savez on one open file counts its offsets from the file's start, and lists only its own members.
    if (const auto first = std::ranges::min_element(zip.members(), {}, &ZipArchive::Member::headerOffset);
        first != zip.members().end() && first->headerOffset > 0)
        index.warnings.push_back({.file = file.path(),
                                  .cause = "its first " + counted(static_cast<Index>(first->headerOffset), "byte") +
                                           " were not read: they belong to no member of the last archive in it",
                                  .remedy = "give each np.savez its own file"});
    for (const ZipArchive::Member& member : zip.members()) {
        if (!member.name.ends_with(".npy"))
            continue;
        options.control.check();
        const std::string place = "member '" + member.name + "'";
        try {
            ByteReader reader(zip.openChecked(member));
            index.addUnder(member.name.substr(0, member.name.size() - 4), place, readNpy(reader, options));
        } catch (const Error& error) {
            throw Error(problemOf(error, file.path(), place));
        }
    }
    return index;
}

} // namespace

FileIndex readZip(ByteReader& file, const ReadOptions& options) {
    const ZipArchive zip(file);
    if (const std::optional<std::string> root = torchRoot(zip))
        return readTorchZip(file, zip, *root, options);
    if (const ZipArchive::Member* weights = zip.find("model.weights.h5"); weights && !options.isEmbedded)
        return readKeras(zip, *weights, options);
    if (!zip.members().empty() &&
        std::ranges::none_of(zip.members(), [](const auto& member) { return member.name.ends_with(".npy"); }))
        throw OtherArchive(
            {.file = file.path(),
             .cause = "this zip is neither a PyTorch file nor an npz nor a Keras archive, so it has no tensors",
             .remedy = "if it holds dumps, unpack it"});
    return readNpz(file, zip, options);
}

} // namespace ts
