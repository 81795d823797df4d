#include "core/dumps/Formats.h"

#include "core/base/InputFile.h"
#include "core/base/Text.h"
#include "core/dumps/Refusals.h"
#include "core/dumps/ZipArchive.h"
#include "core/dumps/pickle/Budget.h"

#include <algorithm>
#include <filesystem>

namespace ts {
namespace {

using namespace std::string_view_literals;

std::string_view head(ByteReader& file, std::uint64_t limit = 2048) {
    return file.at(0, std::min(file.size(), limit));
}

bool isZip(ByteReader& file, const ReadOptions&) {
    return holdsAt(file, 0, "PK\3\4") || holdsAt(file, 0, "PK\5\6");
}

bool isNpy(ByteReader& file, const ReadOptions&) {
    return holdsAt(file, 0, "\x93NUMPY");
}

bool isGguf(ByteReader& file, const ReadOptions&) {
    return holdsAt(file, 0, "GGUF");
}

bool isHdf5(ByteReader& file, const ReadOptions&) {
    for (std::uint64_t offset = 0; offset < file.size(); offset = std::max<std::uint64_t>(offset * 2, 512))
        if (holdsAt(file, offset, "\x89HDF\r\n\x1a\n"))
            return true;
    return false;
}

bool isLegacyTorch(ByteReader& file, const ReadOptions&) {
    constexpr std::string_view magic = "\x8A\x0A\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19";
    return holdsAt(file, 0, "\x80") && (holdsAt(file, 2, magic) || holdsAt(file, 11, magic));
}

bool isSafetensors(ByteReader& file, const ReadOptions&) {
    if (!holdsAt(file, 8, "{"))
        return false;
    const auto length = load<std::uint64_t>(head(file).data());
    const std::string_view rest = trimmed(head(file).substr(9));
    return length >= 2 && length <= 100'000'000 && (rest.starts_with('"') || rest.starts_with('}'));
}

bool isRaw(ByteReader&, const ReadOptions& options) {
    return options.mayBeRaw && options.raw.dtype;
}

bool isPickle(ByteReader& file, const ReadOptions&) {
    const std::string_view start = head(file);
    return start.size() >= 2 && start[0] == '\x80' && start[1] >= 2 && start[1] <= 5;
}

bool isDcp(ByteReader& file, const ReadOptions& options) {
    return isPickle(file, options) && head(file, 128).find("checkpoint.metadata") != std::string_view::npos &&
           std::filesystem::path(file.path()).filename() == ".metadata";
}

bool isShardIndex(ByteReader& file, const ReadOptions& options) {
    // The key is looked for near the start alone, so that a huge trace or vocabulary is not parsed to be turned down.
    return !options.isShard && trimmed(head(file)).starts_with('{') &&
           head(file, 1 << 20).find("\"weight_map\"") != std::string_view::npos;
}

const DumpFormat* formatOf(ByteReader& file, const ReadOptions& options) {
    const auto& formats = dumpFormats();
    const auto found =
        std::ranges::find_if(formats, [&](const DumpFormat& row) { return row.recognises(file, options); });
    return found == formats.end() ? nullptr : &*found;
}

const DumpFormat* formatNamedBy(const std::string& path) {
    const std::string extension = extensionOf(path);
    for (const DumpFormat& format : dumpFormats())
        if (std::ranges::count(format.extensions, extension) > 0)
            return &format;
    return nullptr;
}

[[noreturn]] void throwUnrecognised(ByteReader& file) {
    const std::string start = lowerCase(trimmed(head(file)).substr(0, 16));
    if (start.starts_with("<!doctype html") || start.starts_with("<html"))
        throw NotADump({.file = file.path(),
                        .cause = "this is an HTML page, not a dump",
                        .remedy = "the download probably failed: fetch the file again"});
    if (const std::optional<Problem> refusal = refusalOfModel(file))
        throw NotADump(*refusal);
    if (isPackedDump(file.path()))
        throw NotADump({.file = file.path(),
                        .cause = "unknown format: its name says that it is compressed",
                        .remedy = "unpack it"});
    std::string cause = "unknown format";
    if (const DumpFormat* named = formatNamedBy(file.path()); named && named->key != "raw" && named->key != "index")
        cause += ": it does not start as " + std::string(named->title) + " files do, so it may be damaged";
    throw NotADump({.file = file.path(), .cause = cause, .remedy = "for raw data give --dtype and --shape"});
}

/// What one call of np.save, pickle.dump or torch.save writes.
FileIndex readItem(ByteReader& file, ReadOptions options) {
    options.isEmbedded = true;
    const auto read = isZip(file, options)           ? readZip
                      : isNpy(file, options)         ? readNpy
                      : isLegacyTorch(file, options) ? readLegacyTorch
                                                     : readPlainPickle;
    return read(file, options);
}

/// Reads what np.save, pickle.dump and torch.save leave after the first item when they are given one open file.
void readAppended(FileIndex& index, const BytesPtr& file, const std::vector<std::uint64_t>& archiveEnds,
                  const ReadOptions& options) {
    std::uint64_t start = index.end.value_or(file->size());
    for (Index item = 1; start < file->size(); ++item) {
        options.control.check();
        const std::string place = "item " + std::to_string(item) + " at byte " + std::to_string(start);
        const auto archiveEnd = std::ranges::upper_bound(archiveEnds, start);
        ByteReader rest(
            slice(file, start, (archiveEnd == archiveEnds.end() ? file->size() : *archiveEnd) - start, place));
        if (!isNpy(rest, options) && !isPickle(rest, options) && !isZip(rest, options))
            return index.warnings.push_back({.file = file->path(),
                                             .place = "byte " + std::to_string(start),
                                             .cause = "the last " +
                                                      counted(static_cast<Index>(file->size() - start), "byte") +
                                                      " of the file were not read: they are no array or pickle"});
        try {
            FileIndex more = readItem(rest, options);
            start += more.end.value_or(rest.size());
            index.addUnder(std::to_string(item), place, std::move(more));
        } catch (const pickle::Budget::Excess&) {
            throw;
        } catch (const Error& error) { // a job that is killed leaves its last item unfinished
            return index.tensors.push_back(
                {.name = std::to_string(item),
                 .problem = std::make_shared<Problem>(problemOf(error, file->path(), place))});
        }
    }
}

} // namespace

std::string extensionOf(const std::string& path) {
    const std::string extension = std::filesystem::path(path).extension();
    return lowerCase(extension.empty() ? "" : extension.substr(1));
}

bool holdsAt(ByteReader& file, std::uint64_t offset, std::string_view text) {
    return file.size() >= offset + text.size() && file.at(offset, text.size()) == text;
}

const std::vector<DumpFormat>& dumpFormats() {
    static const std::vector<DumpFormat> formats{
        {"torch", "PyTorch, npz, Keras", {"pt", "pth", "ckpt", "npz", "keras"}, isZip, readZip},
        {"npy", "npy", {"npy"}, isNpy, readNpy},
        {"gguf", "GGUF", {"gguf"}, isGguf, readGguf},
        {"hdf5", "HDF5", {"h5", "hdf5"}, isHdf5, readHdf5},
        {"torch-legacy", "legacy PyTorch", {}, isLegacyTorch, readLegacyTorch},
        {"safetensors", "safetensors", {"safetensors"}, isSafetensors, readSafetensors},
        {"dcp", "DCP", {}, isDcp, readDcp},
        {"onnx", "ONNX", {"onnx"}, isOnnxModel, readOnnxModel},
        {"onnx", "ONNX tensor", {}, isOnnxTensor, readOnnxTensor},
        {"polygraphy", "Polygraphy", {}, isPolygraphy, readPolygraphy},
        {"flax", "Flax", {"msgpack"}, isFlax, readFlax},
        {"raw", "raw", {"bin", "raw"}, isRaw, readRaw},
        {"pickle", "pickle, Paddle", {"pkl", "pdparams", "pdopt", "pdtensor"}, isPickle, readPlainPickle},
        {"index", "shard index", {"json"}, isShardIndex, readShardIndex},
    };
    return formats;
}

FileIndex readFileIndex(const std::string& path, const ReadOptions& options) {
    ByteReader file(openInputFile(path));
    if (file.size() == 0)
        throw NotADump({.file = path, .cause = "the file is empty"});
    if (holdsAt(file, 0, "version https://git-lfs"sv))
        throw Error({.file = path, .cause = "this is a Git LFS pointer, not the data", .remedy = "run 'git lfs pull'"});
    if (const std::optional<Problem> refusal = refusalOfCheckpoint(file))
        throw Error(*refusal);
    const DumpFormat* format = formatOf(file, options);
    if (!format)
        throwUnrecognised(file);
    return readAs(*format, file, options);
}

FileIndex readAs(const DumpFormat& format, ByteReader& file, ReadOptions options) {
    pickle::Budget budget(file.path(), file.size(), options.control);
    options.budget = &budget;
    // A zip is read from its end, so where each of several ends must be known first.
    const std::vector<std::uint64_t> archiveEnds =
        format.read == readZip ? zipEnds(file) : std::vector<std::uint64_t>();
    std::optional<ByteReader> firstArchive;
    if (archiveEnds.size() > 1)
        firstArchive.emplace(slice(file.bytes(), 0, archiveEnds.front(), "zip"));
    FileIndex index = format.read(firstArchive ? *firstArchive : file, options);
    if (!archiveEnds.empty())
        index.end = archiveEnds.front();
    readAppended(index, file.bytes(), archiveEnds, options);
    if (index.format.empty())
        index.format = format.key;
    index.bytes += file.size();
    return index;
}

FileIndex readEmbedded(BytesPtr bytes, ReadOptions options) {
    ByteReader file(std::move(bytes));
    pickle::Budget own(file.path(), file.size(), options.control);
    options.budget = options.budget ? options.budget : &own;
    return readItem(file, options);
}

std::string_view formatKeyOf(const std::string& path) try {
    ByteReader file(openInputFile(path));
    const DumpFormat* format = formatOf(file, {});
    return format ? format->key : "";
} catch (const Error&) {
    return {};
}

bool isDumpFile(const std::string& path) try {
    ByteReader file(openInputFile(path));
    return formatOf(file, {}) != nullptr || refusalOfCheckpoint(file);
} catch (const Error&) {
    return false;
}

bool isPackedDump(const std::string& path) {
    return isAmong(extensionOf(path), "gz bz2 xz zst") && hasDumpExtension(std::filesystem::path(path).stem());
}

bool promisesTensors(const std::string& path) {
    return hasDumpExtension(path) && formatNamedBy(path)->key != "raw" && formatNamedBy(path)->key != "flax";
}

bool hasDumpExtension(const std::string& path) {
    const DumpFormat* format = formatNamedBy(path);
    return format && format->key != "index";
}

} // namespace ts
