// libhdf5 crashes or loops on some damaged files, so a child process goes through each file first. The child of a
// threaded process can take no lock that another thread may have held, and so calls nothing of ours.
#include "core/base/Error.h"
#include "core/dumps/Hdf5Library.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <numeric>
#include <set>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ts::hdf5 {
namespace {

/// In processor time, so that a slow disk is not taken for a loop.
void restartWatchdog() {
    const itimerval limit{.it_value = {.tv_sec = 3}};
    ::setitimer(ITIMER_PROF, &limit, nullptr);
}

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
        restartWatchdog();
        const Handle object(H5Oopen(group, name, *m_access));
        if (object && H5Iget_type(*object) == H5I_GROUP)
            walk(*object);
        else if (object && H5Iget_type(*object) == H5I_DATASET)
            readStart(*object);
    }

    void readStart(hid_t dataset) {
        const Handle properties(H5Dget_create_plist(dataset));
        const Handle type(H5Dget_type(dataset));
        const Handle space(H5Dget_space(dataset));
        const H5T_class_t kind = H5Tget_class(*type);
        const hssize_t count = H5Sget_simple_extent_npoints(*space);
        if (H5Pget_layout(*properties) == H5D_VIRTUAL || H5Pget_external_count(*properties) != 0 || count <= 0 ||
            (kind != H5T_INTEGER && kind != H5T_FLOAT))
            return;
        std::array<hsize_t, H5S_MAX_RANK> chunk{};
        const int rank = std::max(H5Pget_chunk(*properties, H5S_MAX_RANK, chunk.data()), 0);
        if (std::accumulate(chunk.begin(), chunk.begin() + rank, 1.0, std::multiplies<>()) > 1 << 22)
            return; // inflating it could outlast the watchdog
        if (count <= m_valuesLeft) {
            m_valuesLeft -= count;
            std::vector<double> values(count);
            H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
            return;
        }
        const std::vector<hsize_t> origin(H5S_MAX_RANK);
        const Handle one(H5Screate(H5S_SCALAR));
        double value = 0;
        H5Sselect_elements(*space, H5S_SELECT_SET, 1, origin.data());
        H5Dread(dataset, H5T_NATIVE_DOUBLE, *one, *space, H5P_DEFAULT, &value);
    }

    Handle m_access = accessWithinFile(H5P_LINK_ACCESS);
    std::set<std::pair<unsigned long, unsigned long>> m_seen;
    std::size_t m_depth = 0;
    hssize_t m_valuesLeft = 1 << 18;
};

[[noreturn]] void runChild(const std::string& path) noexcept {
    const rlimit noCore{};
    ::setrlimit(RLIMIT_CORE, &noCore);
    ::dup2(::open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGPROF})
        static_cast<void>(std::signal(number, SIG_DFL));
    restartWatchdog();
    if (const Handle file = tryToOpen(path))
        Trial().walk(*Handle(H5Gopen2(*file, "/", H5P_DEFAULT)));
    ::_exit(0);
}

} // namespace

void requireSurvivable(const std::string& path) {
    const pid_t child = ::fork();
    if (child == 0)
        runChild(path);
    int status = 0; // without a child, the file is read untried
    while (child > 0 && ::waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (status != 0)
        throwDamaged(path, {},
                     WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF ? "the HDF5 library never finishes reading it"
                                                                        : "it crashes the HDF5 library");
}

} // namespace ts::hdf5
