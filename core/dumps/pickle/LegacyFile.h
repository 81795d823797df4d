#pragma once

#include "core/dumps/pickle/Storages.h"

namespace ts::pickle {

/// torch.save's format before zip: five pickles, the fourth being the object, and then the storages end to end.
class LegacyFile {
public:
    LegacyFile(ByteReader& file, Budget& budget);

    Document& document() { return *m_document; }
    /// Valid while this object lives.
    Storages storages() const;

private:
    std::optional<Document> m_document;
    std::unordered_map<std::string, BytesPtr> m_storages;
};

} // namespace ts::pickle
