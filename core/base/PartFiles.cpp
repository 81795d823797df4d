#include "core/base/PartFiles.h"

#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <mutex>
#include <unistd.h>

namespace ts {
namespace {

/// A signal handler can take no lock and trust no heap, so the paths lie in fixed slots.
struct Slot {
    std::atomic<bool> isUsed;
    std::array<char, PATH_MAX> path;
};

std::array<Slot, 64> slots;
std::mutex slotMutex;

extern "C" void removeAndDie(int number) {
    for (const Slot& slot : slots)
        if (slot.isUsed)
            ::unlink(slot.path.data());
    static_cast<void>(std::signal(number, SIG_DFL));
    static_cast<void>(std::raise(number));
}

} // namespace

void removePartFilesOnSignal() {
    for (const int number : {SIGINT, SIGTERM, SIGHUP})
        if (std::signal(number, removeAndDie) == SIG_IGN)
            static_cast<void>(std::signal(number, SIG_IGN));
    static_cast<void>(std::signal(SIGPIPE, removeAndDie));
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
}

void trackPartFile(const std::string& path) {
    const std::lock_guard lock(slotMutex);
    for (Slot& slot : slots) {
        if (!slot.isUsed && path.size() < slot.path.size()) {
            slot.path[path.copy(slot.path.data(), path.size())] = '\0';
            slot.isUsed = true;
            return;
        }
    }
}

void untrackPartFile(const std::string& path) {
    const std::lock_guard lock(slotMutex);
    for (Slot& slot : slots)
        if (slot.isUsed && path == slot.path.data())
            slot.isUsed = false;
}

} // namespace ts
