// libhdf5 crashes or loops on some damaged files, so a child process goes through the structure of each file first.
#include "core/base/Error.h"
#include "core/dumps/Hdf5Library.h"

#include <cerrno>
#include <set>

namespace ts::hdf5 {
namespace {

constexpr long secondsForAnObject = 3;

class Trial {
public:
    void walk(hid_t group) {
        H5G_stat_t status{};
        if (H5Gget_objinfo(group, ".", true, &status) < 0 || m_depth > mostDepth ||
            !m_seen.emplace(status.objno[0], status.objno[1]).second)
            return;
        const auto visit = [](hid_t parent, const char* name, const H5L_info_t*, void* self) {
            static_cast<Trial*>(self)->follow(parent, name);
            return 0;
        };
        ++m_depth;
        H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, visit, this);
        --m_depth;
    }

private:
    void follow(hid_t group, const char* name) {
        restartWatchdog(secondsForAnObject);
        const Handle object(H5Oopen(group, name, *m_access));
        if (object && H5Iget_type(*object) == H5I_GROUP)
            walk(*object);
        else if (object && H5Iget_type(*object) == H5I_DATASET)
            describe(*object);
    }

    /// Asks what the parent will ask.
    static void describe(hid_t dataset) {
        const Handle properties(H5Dget_create_plist(dataset));
        const Handle space(H5Dget_space(dataset));
        elementOf(dataset);
        H5Dget_offset(dataset);
    }

    Handle m_access = accessWithinFile(H5P_LINK_ACCESS);
    std::set<std::pair<unsigned long, unsigned long>> m_seen;
    std::size_t m_depth = 0;
};

} // namespace

void requireSurvivable(const File& source) {
    const std::string& path = source.bytes->path();
    const pid_t child = startChild([&source] {
        restartWatchdog(secondsForAnObject);
        if (const Handle file = tryToOpen(source.path, source.window))
            Trial().walk(*Handle(H5Gopen2(*file, "/", H5P_DEFAULT)));
    });
    if (child < 0)
        throw Error({.file = path, .cause = "cannot start the process that reads HDF5: " + systemCause(errno)});
    if (const std::optional<std::string> cause = causeOfDeath(child))
        throwDamaged(path, {}, *cause);
}

} // namespace ts::hdf5
