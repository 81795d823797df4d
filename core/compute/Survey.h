#pragma once

#include "core/base/SplitMix.h"
#include "core/compute/Portable.h"
#include "core/tensor/Shape.h"
#include "core/tensor/Values.h"

#include <algorithm>
#include <array>
#include <limits>

namespace ts {

/// What a pass over whole rows learns of where an error sits. It spares most pairs a second pass.
class Survey {
public:
    /// A position where a side is not 0. `size` is the largest of |x|, |y| and the RMS of x's row.
    struct Point {
        Index position;
        float gap;
        float size;

        TS_PORTABLE float error() const { return gap / size; }
    };

    static constexpr Index stripeWidth = 16;

    Survey() = default;
    /// Of `count` positions. It has no sample and no columns if they are so few that a second pass costs little, or if
    /// the sums of the columns would not stay in the cache.
    Survey(Index count, Index rowLength, double suspectLimit);

    static Index sampleSizeOf(Index count) { return std::clamp<Index>(count / 2048, 512, 8192); }

    bool isDetailed() const { return !columnSquares.empty(); }
    bool hasStripe() const { return m_stripeStart > 0; }
    Index stripeStart() const { return m_stripeStart; }

    /// Calls `visit` with each position from `first` to before `end` that belongs in the sample. Calls must come in
    /// rising order.
    template <class Visit> void forEachSampled(Index first, Index end, Visit visit) {
        if (m_next < first)
            enter(first / m_stride);
        for (; m_next < end; enter(m_stratum + 1))
            if (m_next >= first)
                visit(m_next);
    }
    /// For a point whose error is above `floor`.
    void addWorst(const Point& point) {
        ++suspects;
        worst.push_back(point);
        if (worst.size() > m_room)
            raiseFloor();
    }
    /// Of whole rows.
    void addToStripes(Values x, Values y);
    void merge(const Survey& later);

    /// See DiffSettings. It is exact until the floor rises.
    Index suspects = 0;
    /// The sum of x² in each column.
    std::vector<float> columnSquares;
    /// Hundreds of points from all over the pair.
    std::vector<Point> sample;
    /// Every point whose error is above `floor`, which starts at the suspects' limit and rises to keep them few.
    std::vector<Point> worst;
    float floor = 0;
    /// The stored bytes of a few columns from the middle of the baseline and of the target, if the rows are not too
    /// many.
    std::array<std::string, 2> stripes;

private:
    /// Where most are just above the suspects' limit, as rounding's are, eight times as many are kept.
    static constexpr std::size_t mostPoints = 1024;

    /// The sample has one position in each stratum of m_stride neighbours.
    void enter(Index stratum) {
        m_stratum = stratum;
        m_next = stratum * m_stride + static_cast<Index>(splitMix(0, stratum) % m_stride);
    }
    void raiseFloor();

    std::size_t m_room = mostPoints;
    Index m_count = 1;
    Index m_stripeStart = 0;
    Index m_stride = 1;
    Index m_stratum = 0;
    Index m_next = std::numeric_limits<Index>::max();
};

} // namespace ts
