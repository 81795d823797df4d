#include "core/dumps/Hdf5Library.h"

#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ts::hdf5 {
namespace {

[[noreturn]] void runChild(const std::function<void()>& work) noexcept {
    const rlimit noCore{};
    ::setrlimit(RLIMIT_CORE, &noCore);
    const int nowhere = ::open("/dev/null", O_WRONLY | O_CLOEXEC);
    ::dup2(nowhere, STDOUT_FILENO);
    ::dup2(nowhere, STDERR_FILENO);
    for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGPROF})
        static_cast<void>(std::signal(number, SIG_DFL));
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) // the parent's handlers would remove its unfinished outputs
        if (std::signal(number, SIG_DFL) == SIG_IGN)
            static_cast<void>(std::signal(number, SIG_IGN));
    work();
    ::_exit(0);
}

} // namespace

pid_t startChild(const std::function<void()>& work) {
    const pid_t child = ::fork();
    if (child == 0)
        runChild(work);
    return child;
}

void restartWatchdog(long seconds) {
    const itimerval limit{.it_value = {.tv_sec = seconds}};
    ::setitimer(ITIMER_PROF, &limit, nullptr);
}

std::optional<std::string> causeOfDeath(pid_t child) {
    int status = 0;
    while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (status == 0)
        return std::nullopt;
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF ? "the HDF5 library never finishes reading it"
                                                              : "it crashes the HDF5 library";
}

} // namespace ts::hdf5
