#pragma once

#include "gpu/kernels/Diff.h"

namespace ts::gpu {

/// The suspects of a chunk whose errors are largest, in a hash table. A bucket keeps its few largest, so every suspect
/// whose error is above those in the buckets' last places is there. That does not depend on the order of the threads.
struct WorstTable {
    static constexpr std::size_t ways = 8;
    using Bucket = std::array<Counter, ways>;

    /// They start as zeros, and are a power of two. Null if only the count of suspects is wanted.
    Bucket* buckets = nullptr;
    unsigned bucketCount = 0;
    /// The bits of the largest error in any last place. It starts as 0.
    Counter* floor = nullptr;
};

/// Follows launchDiff() on a chunk of whole rows. It writes each row's RMS of x, and counts and keeps the suspects.
void launchRowSurvey(const Queue& queue, const PairChunk& chunk, const DiffSettings& settings, float* rowSizes,
                     const WorstTable& worst, DiffTotals* totals);

/// What to take out of a chunk while it is on the device. A point of size 0 stands for none.
struct SurveyPicks {
    unsigned rowLength = 0;
    const float* rowSizes = nullptr;
    WorstTable worst;
    /// One for each place of the table.
    Survey::Point* worstPoints = nullptr;
    /// Their positions are given, and lie in the chunk.
    Survey::Point* sample = nullptr;
    unsigned sampleCount = 0;
    /// From the chunk's first row; null without a stripe.
    std::array<std::byte*, 2> stripes{};
    std::array<unsigned, 2> elementSizes{};
    unsigned stripeStart = 0;
};

void launchPicks(const Queue& queue, const PairChunk& chunk, const SurveyPicks& picks);

} // namespace ts::gpu
