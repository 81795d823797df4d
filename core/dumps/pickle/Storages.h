#pragma once

#include "core/dumps/pickle/Meaning.h"
#include "core/tensor/DType.h"

namespace ts::pickle {

/// Where a torch file keeps the data that its pickle refers to.
struct Storages {
    /// The bytes under a key; null if there are none.
    std::function<BytesPtr(const std::string& key)> find;
    bool bigEndian = false;
};

/// What a storage class such as torch.FloatStorage says of its elements.
struct StorageClass {
    std::string name;
    /// Nothing for a class that we do not read.
    std::optional<DType> type;
    /// The dtype that users see, for a quantised class; otherwise empty.
    std::string_view quantisedName;
    /// 0 if unknown.
    std::size_t elementSize = 0;
};

StorageClass storageClassOf(std::string_view global);

struct Storage {
    StorageClass elements;
    BytesPtr bytes;
    bool bigEndian = false;
};

/// The storage that a persistent reference names. Throws an Error if it is not there.
Storage resolveStorage(Meaning& meaning, Ref reference, const Storages& storages);

} // namespace ts::pickle
