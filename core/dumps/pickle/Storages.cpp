#include "core/dumps/pickle/Storages.h"

#include "core/base/Text.h"

#include <limits>

namespace ts::pickle {

StorageClass storageClassOf(std::string_view global) {
    std::string_view name = lastPart(global, ".");
    StorageClass result{.name = std::string(name)};
    if (name.ends_with("Storage"))
        name.remove_suffix(7);
    const auto quantised = [&](DType type, std::string_view shown) {
        result.type = type;
        result.quantisedName = shown;
    };
    if (name == "Untyped" || name == "_Untyped")
        result.type = DType::U8;
    else if (name == "QInt8")
        quantised(DType::I8, "qint8");
    else if (name == "QUInt8")
        quantised(DType::U8, "quint8");
    else if (name == "QInt32")
        quantised(DType::I32, "qint32");
    else
        result.type = findDType(&DTypeInfo::torchStorage, name);
    if (!result.type && !name.empty()) // C++ capitalises a dtype's name
        result.type = findDType(&DTypeInfo::torchName, static_cast<char>(name[0] | 0x20) + std::string(name.substr(1)));

    if (result.type)
        result.elementSize = sizeOf(*result.type);
    else if (name == "ComplexHalf" || name == "QUInt4x2" || name == "QUInt2x4")
        result.elementSize = name == "ComplexHalf" ? 4 : 1;
    return result;
}

Storage resolveStorage(Meaning& meaning, Ref reference, const Storages& storages) {
    if (reference->kind != Kind::Persistent)
        meaning.fail("a storage is expected");
    Ref id = meaning.plain(reference->items[0]);
    Ref keyValue = meaning.item(id, 2);
    const std::string key = keyValue->isText() ? keyValue->text : std::to_string(meaning.integer(keyValue));
    Storage storage{.elements = storageClassOf(meaning.item(id, 1)->text),
                    .bytes = storages.find ? storages.find(key) : nullptr,
                    .bigEndian = storages.bigEndian};
    if (!storage.bytes)
        meaning.fail("its storage '" + key + "' is missing");
    if (id->items.size() > 5 && id->items[5]->isSequence()) { // a legacy view of a larger storage
        const auto bytesOf = [&](std::size_t index) {
            const auto elements = static_cast<std::uint64_t>(meaning.integer(meaning.item(id->items[5], index)));
            return elements > storage.bytes->size() ? std::numeric_limits<std::uint64_t>::max()
                                                    : elements * storage.elements.elementSize;
        };
        storage.bytes = slice(storage.bytes, bytesOf(1), bytesOf(2), "storage view");
    }
    return storage;
}

} // namespace ts::pickle
