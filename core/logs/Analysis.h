#pragma once

#include "core/logs/Run.h"

#include <span>

namespace ts::logs {

/// Finds the extremes and the events, and puts those in order.
void analyse(Series& series);
/// The spikes, the first value that is not finite and the fall to zero, from point `first` on. The points before it
/// only say what is usual.
std::vector<Event> eventsOf(const Series& series, std::size_t first);

/// TensorBoard's debiased moving average, with a weight from 0 to below 1. What is not finite passes through.
std::vector<double> smoothed(std::span<const double> values, double weight);

struct BandBin {
    double x;
    double mean;
    double min;
    double max;
};
/// OpenPifPaf's summary of a `train/` series in about 30 bins an epoch; empty if it has too few points for that.
std::vector<BandBin> bandOf(const Run& run, const Series& series);

struct Tolerance {
    double rtol = 0.01;
    double atol = 0;

    bool operator==(const Tolerance&) const = default;
};

/// How a series of two runs compares at the places that both have.
struct Divergence {
    struct Parting {
        double x;
        double a;
        double b;
        /// In the first run's series.
        std::size_t point;
    };

    std::string series;
    Index compared = 0;
    std::optional<Parting> parting;
    std::optional<double> maxAbsDiff;
};
std::vector<Divergence> divergenceOf(const Run& a, const Run& b, const Tolerance& tolerance);

} // namespace ts::logs
