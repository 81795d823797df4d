#include "core/cpu/Parallel.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <utility>

namespace ts {

void setThreadCount(int threads) {
    static std::optional<tbb::global_control> limit;
    limit.reset();
    if (threads > 0)
        limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
}

int threadCount() {
    return std::min(tbb::this_task_arena::max_concurrency(),
                    static_cast<int>(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism)));
}

void withThreadCount(int threads, const std::function<void()>& work) {
    if (threads > 0 && threads < threadCount())
        tbb::task_arena(threads).execute(work);
    else
        work();
}

// Each loop has an isolated context: inside a cancelled outer loop it would otherwise return early, as if complete.

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work) {
    if (count == 1)
        return work(0);
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::parallel_for(std::size_t{0}, count, work, context);
}

void runOnAllCores(Index count, const PieceWork& work) {
    if (count <= 1)
        return runSerially(count, work);
    // The steps wait in slots of our own, as the pipeline leaks what is in flight when a stage throws.
    std::vector<std::function<void()>> steps(4 * static_cast<std::size_t>(threadCount()));
    Index next = 0;
    const auto start = [&](tbb::flow_control& flow) {
        if (next == count)
            flow.stop();
        return next++;
    };
    const auto run = [&](Index piece) {
        steps[piece % steps.size()] = work(piece);
        return piece;
    };
    const auto merge = [&](Index piece) { std::exchange(steps[piece % steps.size()], {})(); };
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::parallel_pipeline(steps.size(),
                           tbb::make_filter<void, Index>(tbb::filter_mode::serial_in_order, start) &
                               tbb::make_filter<Index, Index>(tbb::filter_mode::parallel, run) &
                               tbb::make_filter<Index, void>(tbb::filter_mode::serial_in_order, merge),
                           context);
}

} // namespace ts
