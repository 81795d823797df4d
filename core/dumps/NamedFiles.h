#pragma once

#include "core/base/Bytes.h"

#include <map>
#include <vector>

namespace ts {

/// The other files that one file names, such as the external data of a model. Each is opened once.
class NamedFiles {
public:
    explicit NamedFiles(std::string owner) : m_owner(std::move(owner)) {}

    /// `name` is relative to the owner's folder. Throws an Error if it is missing, or leads out of that folder: by
    /// being absolute, by "..", or by a link. Links into the folder that the owner itself links to are followed, as
    /// the cache of Hugging Face needs.
    BytesPtr open(const std::string& name);

    /// Of all that were asked for inside the folder, whether they could be opened or not.
    const std::vector<std::string>& paths() const { return m_paths; }
    std::uint64_t bytes() const { return m_bytes; }

private:
    std::string m_owner;
    std::map<std::string, BytesPtr> m_open;
    std::vector<std::string> m_paths;
    std::uint64_t m_bytes = 0;
};

} // namespace ts
