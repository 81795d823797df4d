#include "core/dumps/FileIndex.h"
#include "core/dumps/Hdf5Library.h"
#include "core/tensor/StoredTensor.h"

#include <filesystem>

namespace ts {
namespace hdf5 {

std::unique_lock<std::recursive_mutex> lockLibrary() {
    static std::recursive_mutex mutex;
    std::unique_lock lock(mutex);
    static const bool prepared = [] {
        H5dont_atexit();
        return H5PLset_loading_state(0) >= 0; // a file must not make us load a plugin
    }();
    static_cast<void>(prepared);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); // the setting is per thread
    return lock;
}

Handle tryToOpen(const std::string& path, const Window& window) {
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_file_locking(*access, false, true);
    if (window.size > 0)
        lookThrough(*access, window);
    return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, *access));
}

Handle accessWithinFile(hid_t propertyClass) {
    Handle access(H5Pcreate(propertyClass));
    const auto refuse = [](const char*, const char*, const char*, const char*, unsigned*, hid_t, void*) { return -1; };
    H5Pset_elink_cb(*access, refuse, nullptr);
    return access;
}

} // namespace hdf5

namespace {

using hdf5::Listed;

TensorPtr tensorOf(const hdf5::File& source, const Listed& dataset) {
    const BytesPtr& file = source.bytes;
    const Listed::Facts& facts = dataset.facts;
    const std::string place = FileIndex::placeOf(dataset.name);
    Shape shape(facts.extents.begin(), facts.extents.begin() + std::max(facts.rank, 0));
    if (facts.rank < 0 || !checkedCount(shape))
        throwDamaged(file->path(), place, "its shape is impossible");
    // Unwritten chunks take no room. Deflate packs at most 1032 bytes into one.
    const Index count = countOf(shape);
    if (count > Index{1} << 34 && std::cmp_greater(count / 65536, file->size()))
        throw Error({.file = file->path(),
                     .place = place,
                     .cause = "its shape " + toText(shape) + " is far more than the file can hold"});
    if (facts.offset == HADDR_UNDEF || facts.storedBytes != count * sizeOf(facts.type))
        return hdf5::readByChild(facts.type, std::move(shape), source, dataset.name, facts.isChunked);
    return storedTensor(slice(file, facts.offset, facts.storedBytes, place),
                        {.type = facts.type, .shape = std::move(shape), .bigEndian = facts.swapsBytes});
}

} // namespace

FileIndex hdf5::readIndex(const File& file, const Control& control) {
    const auto lock = lockLibrary();
    const std::string& path = file.bytes->path();
    FileIndex index;
    std::optional<std::vector<Listed>> ahead = listedAhead(file);
    for (const Listed& listed : ahead ? std::move(*ahead) : listByChild(file)) {
        control.check();
        switch (listed.facts.kind) {
        case Listed::Dataset: index.tensors.push_back({.name = listed.name, .tensor = tensorOf(file, listed)}); break;
        case Listed::Link: index.skip(path, listed.name, listed.why); break;
        case Listed::NoNumbers: index.skip(path, {.name = listed.name}, Unsupported::noNumbers(listed.why)); break;
        case Listed::UnreadNumbers: index.skip(path, {.name = listed.name}, Unsupported(listed.why)); break;
        case Listed::DamagedFile: throwDamaged(path, listed.name, listed.why);
        case Listed::RefusedFile: throw Error({.file = path, .cause = listed.why});
        }
    }
    sortByName(index.tensors);
    return index;
}

FileIndex readHdf5(ByteReader& file, const ReadOptions& options) {
    // The child process may have started in another folder.
    return hdf5::readIndex({file.bytes(), std::filesystem::absolute(file.path())}, options.control);
}

} // namespace ts
