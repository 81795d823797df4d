#include "core/dumps/pickle/LegacyFile.h"

namespace ts::pickle {

LegacyFile::LegacyFile(ByteReader& file, Budget& budget) {
    file.describeAs("pickle");
    for (int preamble = 0; preamble < 3; ++preamble) // the magic number, the version and the machine
        const Document skipped(file, budget);
    m_document.emplace(file, budget);
    const Document keys(file, budget);

    std::unordered_map<std::string, std::size_t> elementSizes;
    for (Ref reference : m_document->persistents())
        if (const std::vector<Ref>& id = reference->items[0]->items; id.size() >= 5 && id[0]->text == "storage")
            elementSizes.emplace(id[2]->text, storageClassOf(id[1]->text).elementSize);

    file.describeAs("storages");
    for (Ref key : keys.root()->items) {
        const std::size_t size = elementSizes[key->text];
        const auto count = file.number<std::uint64_t>();
        if (size == 0)
            file.fail("the storage '" + key->text + "' has no known class");
        if (count > file.remaining() / size)
            file.fail("the storage '" + key->text + "' runs past the end");
        m_storages[key->text] = slice(file.bytes(), file.position(), count * size, "storages");
        file.skip(count * size);
    }
}

Storages LegacyFile::storages() const {
    return {.find = [this](const std::string& key) {
        const auto found = m_storages.find(key);
        return found == m_storages.end() ? nullptr : found->second;
    }};
}

} // namespace ts::pickle
