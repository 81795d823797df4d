#include "core/dumps/FileIndex.h"
#include "core/dumps/Hdf5Library.h"

#include <algorithm>
#include <set>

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

using hdf5::Handle;

class GroupWalk {
public:
    GroupWalk(const hdf5::File& file, const Control& control)
        : m_source(file), m_file(file.bytes), m_control(control) {}

    FileIndex run() {
        const Handle file = hdf5::tryToOpen(m_source.path, m_source.window);
        if (!file)
            throwDamaged(m_file->path(), {}, "the HDF5 library cannot open it");
        const Handle root(H5Gopen2(*file, "/", H5P_DEFAULT));
        walk(*root, "");
        sortByName(m_index.tensors);
        return std::move(m_index);
    }

private:
    using Links = std::vector<std::pair<std::string, H5L_type_t>>;

    void walk(hid_t group, const std::string& prefix) {
        H5G_stat_t status{};
        Links links;
        const auto collect = [](hid_t, const char* name, const H5L_info_t* link, void* out) {
            static_cast<Links*>(out)->emplace_back(name, link->type);
            return 0;
        };
        if (H5Gget_objinfo(group, ".", true, &status) < 0 ||
            H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect, &links) < 0)
            throwDamaged(m_file->path(), "group '/" + prefix + "'", "the HDF5 library cannot list it");
        const std::pair identity(status.objno[0], status.objno[1]);
        if (std::ranges::find(m_walking, identity) != m_walking.end())
            return;
        m_links += links.size();
        m_repeatedLinks += m_seen.insert(identity).second ? 0 : links.size();
        if (m_walking.size() > hdf5::mostDepth || m_links > 2'000'000 || m_repeatedLinks > 20'000)
            throw Error(
                {.file = m_file->path(), .cause = "its groups nest too deeply, or link to each other too often"});
        m_walking.push_back(identity);
        for (const auto& [name, kind] : links)
            follow(group, name, kind, prefix + name);
        m_walking.pop_back();
    }

    void follow(hid_t group, const std::string& link, H5L_type_t kind, const std::string& name) {
        m_control.check();
        if (kind != H5L_TYPE_HARD && kind != H5L_TYPE_SOFT)
            return m_index.skip(m_file->path(), name, "it is an external link, to another file");
        const Handle object(H5Oopen(group, link.c_str(), *m_access));
        if (!object && kind == H5L_TYPE_SOFT)
            return m_index.skip(m_file->path(), name, "it is a dangling link");
        if (!object)
            return m_index.skip(m_file->path(), {.name = name},
                                Unsupported("it is damaged, or too new for this HDF5 library"));
        if (H5Iget_type(*object) == H5I_GROUP)
            return walk(*object, name + "/");
        if (H5Iget_type(*object) != H5I_DATASET)
            return;
        try {
            m_index.tensors.push_back({.name = name, .tensor = hdf5::datasetTensor(m_source, name, *object)});
        } catch (const Unsupported& why) {
            m_index.skip(m_file->path(), {.name = name}, why);
        }
    }

    const hdf5::File& m_source;
    BytesPtr m_file;
    const Control& m_control;
    Handle m_access = hdf5::accessWithinFile(H5P_LINK_ACCESS);
    std::vector<std::pair<unsigned long, unsigned long>> m_walking;
    std::set<std::pair<unsigned long, unsigned long>> m_seen;
    std::size_t m_links = 0;
    /// Those of groups that were reached before, by another path.
    std::size_t m_repeatedLinks = 0;
    FileIndex m_index;
};

} // namespace

FileIndex hdf5::readIndex(const File& file, const Control& control) {
    const auto lock = lockLibrary();
    closeCachedDatasets();
    requireSurvivable(file);
    return GroupWalk(file, control).run();
}

FileIndex readHdf5(ByteReader& file, const ReadOptions& options) {
    return hdf5::readIndex({file.bytes(), file.path()}, options.control);
}

} // namespace ts
