#pragma once

// Each function names the first figure in which a backend's result departs from the oracle's, or returns nothing.

#include "core/compute/Backend.h"

#include <string>

namespace ts::test {

/// Counts, positions and extremes must be equal; sums must agree to `tolerance`, relative.
std::string departure(const Stats& actual, const Stats& expected, double tolerance);
std::string departure(const DiffSums& actual, const DiffSums& expected, double tolerance);
/// Each may have a floor of its own, above which it must have every point of the other.
std::string departure(const Survey& actual, const Survey& expected, double tolerance);
std::string departure(const ScanResult& actual, const ScanResult& expected, double tolerance);
std::string departure(const RotationSums& actual, const RotationSums& expected, double tolerance);
/// Each must be within `tolerance` times the largest expected magnitude.
std::string departure(const std::vector<double>& actual, const std::vector<double>& expected, double tolerance);

} // namespace ts::test
