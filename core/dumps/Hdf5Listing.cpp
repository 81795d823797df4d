// Goes through the structure of a file. It runs in the child process, and so throws nothing.
#include "core/dumps/Hdf5Library.h"

#include <algorithm>
#include <set>

namespace ts::hdf5 {
namespace {

constexpr long secondsForAnObject = 3;

class GroupWalk {
public:
    std::vector<Listed> run(const std::string& path, const Window& window) {
        restartWatchdog(secondsForAnObject);
        if (const Handle file = tryToOpen(path, window))
            walk(*file, "");
        else
            m_listed.push_back({{Listed::DamagedFile}, {}, "the HDF5 library cannot open it"});
        return std::move(m_listed);
    }

private:
    using Links = std::vector<std::pair<std::string, H5L_type_t>>;

    bool hasEnded() const { return !m_listed.empty() && m_listed.back().facts.kind >= Listed::DamagedFile; }

    void walk(hid_t group, const std::string& prefix) {
        H5G_stat_t status{};
        Links links;
        const auto collect = [](hid_t, const char* name, const H5L_info_t* link, void* out) {
            Links& found = *static_cast<Links*>(out);
            found.emplace_back(name, link->type);
            return found.size() > mostLinks ? 1 : 0;
        };
        if (H5Gget_objinfo(group, ".", true, &status) < 0 ||
            H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect, &links) < 0)
            return m_listed.push_back(
                {{Listed::DamagedFile}, "group '/" + prefix + "'", "the HDF5 library cannot list it"});
        const std::pair identity(status.objno[0], status.objno[1]);
        if (std::ranges::find(m_walking, identity) != m_walking.end())
            return;
        m_links += links.size();
        m_repeatedLinks += m_seen.insert(identity).second ? 0 : links.size();
        if (m_walking.size() > mostDepth || m_links > mostLinks || m_repeatedLinks > 20'000)
            return m_listed.push_back(
                {{Listed::RefusedFile}, {}, "its groups nest too deeply, or link to each other too often"});
        m_walking.push_back(identity);
        for (auto link = links.begin(); link != links.end() && !hasEnded(); ++link)
            follow(group, link->first, link->second, prefix + link->first);
        m_walking.pop_back();
    }

    void follow(hid_t group, const std::string& link, H5L_type_t kind, const std::string& name) {
        restartWatchdog(secondsForAnObject);
        if (kind != H5L_TYPE_HARD && kind != H5L_TYPE_SOFT)
            return m_listed.push_back({{Listed::Link}, name, "it is an external link, to another file"});
        const Handle object(H5Oopen(group, link.c_str(), *m_access));
        if (!object && kind == H5L_TYPE_SOFT)
            m_listed.push_back({{Listed::Link}, name, "it is a dangling link"});
        else if (!object)
            m_listed.push_back({{Listed::UnreadNumbers}, name, "it is damaged, or too new for this HDF5 library"});
        else if (H5Iget_type(*object) == H5I_GROUP)
            walk(*object, name + "/");
        else if (H5Iget_type(*object) == H5I_DATASET)
            m_listed.emplace_back(describe(*object)).name = name;
    }

    static constexpr std::size_t mostDepth = 500;
    static constexpr std::size_t mostLinks = 2'000'000;

    Handle m_access = accessWithinFile(H5P_LINK_ACCESS);
    std::vector<std::pair<unsigned long, unsigned long>> m_walking;
    std::set<std::pair<unsigned long, unsigned long>> m_seen;
    std::size_t m_links = 0;
    /// Those of groups that were reached before, by another path.
    std::size_t m_repeatedLinks = 0;
    std::vector<Listed> m_listed;
};

} // namespace

std::vector<Listed> list(const std::string& path, const Window& window) {
    return GroupWalk().run(path, window);
}

} // namespace ts::hdf5
