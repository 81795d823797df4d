#include "core/compare/MetricStorage.h"

#include <algorithm>

namespace ts {

bool Metric::appliesTo(const Metrics& metrics) const {
    return (metrics.finite || !figure.isOfFinitePositions) && std::ranges::count(metrics.absent, key) == 0;
}

void writeMetrics(JsonWriter& json, const Metrics* metrics) {
    for (const Metric& metric : allMetrics()) {
        if (!metric.figure.write)
            continue;
        json.key(metric.key);
        metrics&& metric.appliesTo(*metrics) ? metric.figure.write(json, *metrics) : json.value({});
    }
}

Metrics readMetrics(const Json& row, const Shape& shape, bool exact) {
    Metrics metrics{.exact = exact};
    if (!row.member("rel_diff").isNull())
        metrics.finite.emplace();
    for (const Metric& metric : allMetrics()) {
        if (!metric.figure.read || !metric.appliesTo(metrics))
            continue;
        if (const Json& value = row[metric.key]; value.isNull())
            metrics.absent.push_back(metric.key);
        else
            metric.figure.read(metrics, value, shape);
    }
    if (metrics.finite && metrics.finite->maxCoordinate.size() != shape.size())
        throw Json::Misfit{"max_diff_coord"};
    if ((metrics.nonFiniteMismatch > 0) == metrics.nonFiniteCoordinates.empty())
        throw Json::Misfit{"nonfinite_coords"};
    return metrics;
}

Coordinate coordinateIn(const Json& json, const Shape& shape) {
    Coordinate coordinate = json.integers();
    if (!std::ranges::equal(coordinate, shape, [](Index at, Index length) { return at >= 0 && at < length; }))
        throw Json::Misfit{json.key()};
    return coordinate;
}

Cell pairValue(const Metrics& metrics, Wide value) {
    return metrics.exact ? Cell(Whole{value}) : Cell(static_cast<double>(value));
}

} // namespace ts
