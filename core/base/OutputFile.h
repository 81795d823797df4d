#pragma once

#include "core/base/OutputGuard.h"

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace ts {

/// A file that appears whole or not at all: it is written under a hidden name beside its place, and commit() renames
/// it. A device, a pipe or an open descriptor, such as /dev/stdout, is added to. Every failure throws an Error.
class OutputFile {
public:
    explicit OutputFile(Destination destination);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    const std::string& path() const { return m_destination.path(); }
    /// Allows writeAt() out of order, and returns where a library that wants a file name should write. Call it before
    /// the first write: what is meant for a stream then waits in the temporary folder until commit().
    const std::string& seekablePath();

    void write(std::string_view data);
    void writeAt(std::uint64_t offset, std::string_view data);
    /// For another program to read what is written so far.
    void flush();
    void commit();

private:
    struct Close {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };
    using FilePtr = std::unique_ptr<std::FILE, Close>;

    void openStream();
    void openTemporary(const std::string& folder);
    void copyToStream();
    [[noreturn]] void fail(int errorNumber) const;

    Destination m_destination;
    std::string m_temporary;
    FilePtr m_file;
    /// Set while m_file is a temporary file that stands in for it.
    FilePtr m_stream;
    std::uint64_t m_position = 0;
};

void writeWholeFile(const Destination& destination, std::string_view content);

/// Creates a folder and its parents, or throws an Error.
void createFolder(const std::string& path);

} // namespace ts
