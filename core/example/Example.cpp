#include "core/example/Example.h"

#include "core/base/InputFile.h"
#include "core/base/OutputFile.h"
#include "core/dumps/ZipArchive.h"

#include <filesystem>

asm(".pushsection .rodata\n"
    "exampleArchiveStart:\n"
    ".incbin \"" TENSORSCOPE_EXAMPLE "\"\n"
    "exampleArchiveEnd:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char exampleArchiveStart[], exampleArchiveEnd[];

namespace ts {

ExamplePaths writeExample(const std::string& folder) {
    ByteReader reader(bytesInMemory({exampleArchiveStart, exampleArchiveEnd}, "the example"));
    ZipArchive archive(reader);
    OutputGuard guard;
    for (const auto& member : archive.members()) {
        const BytesPtr bytes = archive.open(member);
        const std::string content = bytes->readAll();
        const std::filesystem::path path = std::filesystem::path(folder) / member.name;
        createFolder(path.parent_path());
        // Replacing a file would take it from under another window that has it open.
        std::error_code absent;
        if (std::filesystem::file_size(path, absent) != content.size() ||
            openInputFile(path)->read(0, content.size()) != content)
            writeWholeFile(guard.claim(path), content);
    }
    return {std::filesystem::path(folder) / "fp32", std::filesystem::path(folder) / "fp16"};
}

} // namespace ts
