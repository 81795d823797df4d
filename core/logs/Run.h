#pragma once

#include "core/base/Error.h"
#include "core/tensor/Shape.h"

#include <limits>
#include <memory>

namespace ts::logs {

inline constexpr double absent = std::numeric_limits<double>::quiet_NaN();

/// When a row was logged. Each part may be absent.
struct Stamp {
    double step = absent;
    double epoch = absent;
    /// Seconds since 1970.
    double time = absent;
};

enum class Axis { Step, Epoch, Index };
std::string_view keyOf(Axis axis);

struct Event {
    enum class Kind { Restart, Spike, NonFinite };

    Kind kind = Kind::Restart;
    double x = 0;
    /// The point that shows it best: a spike's peak, or the first after a restart.
    std::size_t point = 0;
    /// A spike's peak, or the value that is not finite.
    double value = 0;
    double median = 0;
    /// A spike's length, or the points that a restart dropped.
    Index count = 0;
};
std::string_view keyOf(Event::Kind kind);

/// Points in file order, as columns.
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
