#include "core/dumps/NamedFiles.h"

#include "core/base/InputFile.h"
#include "core/base/Text.h"
#include "core/dumps/Listing.h"

#include <filesystem>

namespace ts {

BytesPtr NamedFiles::open(const std::string& name) {
    namespace fs = std::filesystem;
    if (const auto known = m_open.find(name); known != m_open.end())
        return known->second;
    if (name.empty() || name.find('\0') != std::string::npos)
        throwDamaged(m_owner, {}, "it names a file by something that is no file name");
    if (name.starts_with('/') || isAmong("..", name, "/"))
        throw Error({.file = m_owner,
                     .cause = "it names the path '" + name + "', which is absolute or has '..'",
                     .remedy = "the files that it names must lie in or below its folder"});
    const fs::path folder = fs::path(m_owner).parent_path();
    const std::string path = folder / fs::path(name).lexically_normal();
    std::error_code unreachable; // opening it gives the cause
    std::error_code ignored;
    if (const fs::path end = fs::canonical(path, unreachable);
        !unreachable && !encloses(fs::canonical(folder / ".", ignored), end) &&
        !encloses(fs::canonical(m_owner, ignored).parent_path(), end))
        throw Error({.file = m_owner,
                     .cause = "it names '" + name + "', which is a link that leads out of its folder",
                     .remedy = "put the file itself there"});
    m_paths.push_back(fs::path(path).lexically_normal());
    try {
        const BytesPtr& file = m_open[name] = openInputFile(path);
        m_bytes += file->size();
        return file;
    } catch (const Error& error) {
        throw Error({.file = path, .cause = error.problem().cause, .remedy = "it is a part of " + m_owner});
    }
}

} // namespace ts
