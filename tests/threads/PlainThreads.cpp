// Stands in for core/cpu/Parallel.cpp under TSan, which cannot see how oneTBB hands work from thread to thread.
#include "core/cpu/Parallel.h"

#include <atomic>
#include <condition_variable>
#include <future>
#include <vector>

namespace ts {
namespace {

constexpr int defaultThreads = 4;
std::atomic<int> threadLimit = defaultThreads;

} // namespace

void setThreadCount(int threads) {
    threadLimit = threads > 0 ? threads : defaultThreads;
}

int threadCount() {
    return threadLimit;
}

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work) {
    // Relaxed, so that the counter orders nothing that oneTBB would leave unordered.
    std::atomic<std::size_t> next = 0;
    const auto share = [&] {
        try {
            for (std::size_t item = 0; (item = next.fetch_add(1, std::memory_order_relaxed)) < count;)
                work(item);
        } catch (...) {
            next.store(count, std::memory_order_relaxed);
            throw;
        }
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < std::min<std::size_t>(count, threadCount()))
        helpers.push_back(std::async(std::launch::async, share));
    share();
    for (std::future<void>& helper : helpers)
        helper.get();
}

void runOnAllCores(Index count, const PieceWork& work) {
    std::mutex mutex;
    std::condition_variable turnChanged;
    std::size_t turn = 0;
    bool hasFailed = false;
    parallelFor(count, [&](std::size_t piece) {
        try {
            const std::function<void()> merge = work(static_cast<Index>(piece));
            std::unique_lock lock(mutex);
            turnChanged.wait(lock, [&] { return hasFailed || turn == piece; });
            if (!hasFailed)
                merge();
            ++turn;
            turnChanged.notify_all();
        } catch (...) {
            const std::lock_guard lock(mutex);
            hasFailed = true;
            turnChanged.notify_all();
            throw;
        }
    });
}

} // namespace ts
