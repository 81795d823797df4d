#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace ts {

/// A file that appears whole or not at all: it is written under a hidden name beside its place, and commit() renames
/// it. A device or pipe, such as /dev/stdout, is written in place.
class OutputFile {
public:
    /// Throws an Error if `path` cannot be written or is one of the `inputs`, under any name.
    explicit OutputFile(std::string path, const std::vector<std::string>& inputs = {});
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    /// Throws what the constructor would, and leaves nothing behind.
    static void check(const std::string& path, const std::vector<std::string>& inputs);

    const std::string& path() const { return m_path; }
    /// Where a library that wants a file name should write.
    const std::string& temporaryPath() const { return m_temporary.empty() ? m_path : m_temporary; }

    void write(std::string_view data);
    /// A pipe allows this only in order.
    void writeAt(std::uint64_t offset, std::string_view data);
    /// For another program to read what is written so far.
    void flush();
    void commit();

private:
    [[noreturn]] void fail(int errorNumber) const;

    std::string m_path;
    std::string m_destination;
    std::string m_temporary;
    std::FILE* m_file = nullptr;
    std::uint64_t m_position = 0;
};

void writeWholeFile(const std::string& path, std::string_view content, const std::vector<std::string>& inputs = {});

/// Creates a folder and its parents, or throws an Error.
void createFolder(const std::string& path);

} // namespace ts
