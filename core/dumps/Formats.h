#pragma once

#include "core/dumps/FileIndex.h"

namespace ts {

struct DumpFormat {
    /// The value of "format" in the output; a reader may refine it.
    std::string_view key;
    std::string_view title;
    /// Only a hint, for file dialogs and for the wording of errors.
    std::vector<std::string_view> extensions;
    bool (*recognises)(ByteReader& file, const ReadOptions& options);
    FileIndex (*read)(ByteReader& file, const ReadOptions& options);
};

/// In the order in which they are tried.
const std::vector<DumpFormat>& dumpFormats();

/// The error of a file that is no dump at all, as opposed to a damaged one.
class NotADump : public Error {
public:
    using Error::Error;
};

/// The error of a sound zip of other things, which a folder warns of whatever its name.
class OtherArchive : public Error {
public:
    using Error::Error;
};

/// Reads one file in the first format that recognises its content.
FileIndex readFileIndex(const std::string& path, const ReadOptions& options);
/// Reads it in a format that has recognised it, and then whatever was appended to it.
FileIndex readAs(const DumpFormat& format, ByteReader& file, ReadOptions options);

/// Reads the npy or torch.save that another file holds, within the budget of `options` if that has one.
FileIndex readEmbedded(BytesPtr bytes, ReadOptions options);

/// The key of the format that recognises the file, sound or not; empty if none does.
std::string_view formatKeyOf(const std::string& path);
/// Whether one does, or the file is a checkpoint of a kind that is refused.
bool isDumpFile(const std::string& path);

/// In lower case, and without its dot.
std::string extensionOf(const std::string& path);
bool holdsAt(ByteReader& file, std::uint64_t offset, std::string_view text);

/// Whether the name is that of a dump, so that a folder should not pass over the file in silence.
bool hasDumpExtension(const std::string& path);
/// Whether it is that of a compressed one, such as x.npy.gz.
bool isPackedDump(const std::string& path);
/// hasDumpExtension() without .bin, .raw and .msgpack, which may hold anything. A file of such a name that is no dump
/// is a damaged one.
bool promisesTensors(const std::string& path);

} // namespace ts
