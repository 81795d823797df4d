#pragma once

#include "core/compute/Omission.h"

namespace ts {

/// Of one position's logits, or a run of them: x is the baseline's and y the target's.
struct LogitSums {
    double maxX = -infinity;
    double maxY = -infinity;
    /// Σ exp(x - maxX), the same of y, and Σ exp(x - maxX) (x - y).
    double massX = 0;
    double massY = 0;
    double weightedGap = 0;
    /// Of the pairs that are finite and no masks. d is y - x less a constant of the caller's, which keeps the digits of
    /// a small error under a large shift.
    double count = 0;
    double sumX = 0;
    double sumY = 0;
    double sumD = 0;
    double sumSquares = 0;
    double sumDD = 0;
    /// Whether each side has a NaN or +inf, and so no distribution.
    std::array<bool, 2> isBroken{};

    void merge(const LogitSums& other) {
        const double topX = std::max(maxX, other.maxX);
        const double topY = std::max(maxY, other.maxY);
        const auto under = [](double top, double sum, double own) {
            return sum == 0 || own == top ? sum : sum * std::exp(std::max(own - top, -700.0));
        };
        *this = {topX,
                 topY,
                 under(topX, massX, maxX) + under(topX, other.massX, other.maxX),
                 under(topY, massY, maxY) + under(topY, other.massY, other.maxY),
                 under(topX, weightedGap, maxX) + under(topX, other.weightedGap, other.maxX),
                 count + other.count,
                 sumX + other.sumX,
                 sumY + other.sumY,
                 sumD + other.sumD,
                 sumSquares + other.sumSquares,
                 sumDD + other.sumDD,
                 {isBroken[0] || other.isBroken[0], isBroken[1] || other.isBroken[1]}};
    }

    /// Σ p ln(p/q), in nats.
    double divergence() const { return std::max(weightedGap / massX + (maxY - maxX) + std::log(massY / massX), 0.0); }
};

} // namespace ts
