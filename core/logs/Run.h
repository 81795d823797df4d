#pragma once

#include "core/base/Error.h"
#include "core/tensor/Shape.h"

#include <bit>
#include <cmath>
#include <limits>
#include <memory>

namespace ts::logs {

inline constexpr double absent = std::numeric_limits<double>::quiet_NaN();

/// The NaN that stands where a file has a blank in the place of a value.
inline constexpr std::uint64_t missingBits = 0x7FF8'0000'0B1A'4C01;
inline constexpr double missingValue = std::bit_cast<double>(missingBits);
inline bool isMissing(double value) {
    return std::bit_cast<std::uint64_t>(value) == missingBits;
}

/// When a row was logged. Each part may be absent.
struct Stamp {
    double step = absent;
    double epoch = absent;
    /// Seconds since 1970.
    double time = absent;

    bool hasPlace() const { return !std::isnan(step) || !std::isnan(epoch); }
};

enum class Axis { Step, Epoch, Index };
std::string_view keyOf(Axis axis);

struct Event {
    enum class Kind { Restart, Spike, NonFinite, Zero };

    Kind kind = Kind::Restart;
    double x = 0;
    /// The point that shows it best: a spike's peak, or the first after a restart.
    std::size_t point = 0;
    /// A spike's peak, or the value that is not finite.
    double value = 0;
    double median = 0;
    /// The length of a spike or of the zeros, or the points that a restart dropped.
    Index count = 0;
    /// If a restart dropped that point, its stamp; `point` then means nothing.
    std::optional<Stamp> dropped;
};
std::string_view keyOf(Event::Kind kind);

/// Points in file order, as columns. Those of several writers are in the order of x.
struct Series {
    std::string name;
    std::vector<double> values;
    /// Each point's index in `stamps`, which the series of a run share.
    std::vector<std::uint32_t> rows;
    std::shared_ptr<const std::vector<Stamp>> stamps;
    Axis axis = Axis::Index;
    Index dropped = 0;
    Index nonFinite = 0;
    /// The earliest points with the least and the greatest finite value.
    std::optional<std::size_t> least;
    std::optional<std::size_t> greatest;
    /// By x.
    std::vector<Event> events;

    std::size_t size() const { return values.size(); }
    const Stamp& stamp(std::size_t point) const { return (*stamps)[rows[point]]; }
    /// Also among the points that were dropped.
    bool hasNonFinite() const;
    double x(std::size_t point) const {
        return axis == Axis::Step    ? stamp(point).step
               : axis == Axis::Epoch ? stamp(point).epoch
                                     : static_cast<double>(point);
    }
};
using SeriesPtr = std::shared_ptr<const Series>;

struct Run {
    std::string label;
    std::string format;
    /// In order of first appearance; none is empty.
    std::vector<SeriesPtr> series;
    /// A warning tells of something in its files that was skipped or may be misread.
    bool isInDoubt = false;
    /// The request leaves out a series that has a NaN or an infinity.
    bool hidesNonFinite = false;

    /// Null if there is none.
    SeriesPtr find(std::string_view name) const;
    bool isOpenPifPaf() const { return format == "openpifpaf"; }
};

/// What some paths hold.
struct Runs {
    std::vector<Run> runs;
    std::vector<Problem> warnings;
    std::vector<std::string> files;

    void append(const Runs& more);
};

} // namespace ts::logs
