#include "core/cpu/Batches.h"

#include "core/cpu/Parallel.h"

namespace ts {

namespace {

constexpr Index overheadOfAnItem = 1 << 14;
constexpr Index largeItem = 1 << 22;

} // namespace

bool runsAlone(Index size) {
    return size + overheadOfAnItem > largeItem;
}

void runInBatches(const BatchWork& job, const Control& control) {
    // Cores stand idle at the end of each batch, so they are long unless someone waits for their results.
    const Index fullBatch = largeItem * threadCount() * (job.finished ? 1 : 16);
    const auto costOf = [&](std::size_t item) { return job.sizes[item] + overheadOfAnItem; };

    std::vector<bool> waiting(job.sizes.size());
    double total = 0;
    for (std::size_t item = 0; item < waiting.size(); ++item) {
        waiting[item] = job.sizes[item] >= 0;
        total += waiting[item] ? static_cast<double>(costOf(item)) : 0;
    }

    double done = 0;
    for (std::size_t next = 0;;) {
        control.check();
        std::vector<std::size_t> batch;
        Index cost = 0;
        const auto take = [&](std::size_t item) {
            batch.push_back(item);
            cost += costOf(item);
            waiting[item] = false;
        };
        if (const auto urgent = job.urgent ? job.urgent() : std::nullopt;
            urgent && *urgent < waiting.size() && waiting[*urgent])
            take(*urgent);
        else
            for (; next < waiting.size() && cost < fullBatch; ++next) {
                if (!waiting[next])
                    continue;
                if (!batch.empty() && (runsAlone(job.sizes[next]) || runsAlone(job.sizes[batch.front()])))
                    break;
                take(next);
            }
        if (batch.empty())
            return;

        const double after = done + static_cast<double>(cost);
        const Control inner = batch.size() == 1 ? control.part(done / total, after / total) : control.quiet();
        parallelFor(batch.size(), [&](std::size_t i) { job.work(batch[i], inner); });
        if (job.finished)
            job.finished(batch);
        done = after;
        control.report(done / total);
    }
}

} // namespace ts
