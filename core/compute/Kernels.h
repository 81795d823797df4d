#pragma once

#include "core/compute/Codes.h"
#include "core/compute/DetectorSums.h"
#include "core/compute/DiffSums.h"
#include "core/compute/Forecast.h"
#include "core/compute/LogitSums.h"
#include "core/compute/Rotation.h"
#include "core/compute/Scan.h"

#include <span>

namespace ts {

/// The arithmetic on one chunk in memory. This class is the plain loops: the definition of each result and the oracle
/// for the vector code that overrides them.
class Kernels {
public:
    virtual ~Kernels() = default;

    virtual std::string name() const { return "plain loops"; }

    virtual void widen(Values values, double* out) const;
    virtual void addStats(std::span<const double> values, Stats& stats) const;
    virtual void addForecast(const ForecastRequest& request, std::span<const double> values, Forecast& counts) const;
    /// Adds the pairs at positions from `first`. Tokens and known gaps are left to the caller.
    virtual void addDiff(Values x, Values y, Index first, const DiffSettings& settings, DiffSums& sums) const;

    /// Of whole rows. `largestGap` is at least the largest |y - x|, and infinite if any value but a mask is not finite.
    virtual void addSurvey(Values x, Values y, Index first, const DiffSettings& settings, double largestGap,
                           Survey& survey) const;

    /// Adds pair i to column i modulo their number. With `skipsZeros`, a pair of zeros is not counted.
    virtual void addColumns(const double* x, const double* y, std::size_t count, bool skipsZeros,
                            std::span<LineSums> columns) const;
    /// The sum of (y - x)², where that is not NaN.
    virtual double squaredDistance(const double* x, const double* y, std::size_t count) const;
    /// Of the pairs whose larger magnitude is below `cutoff`. The indices of the others go to `above`, which has room
    /// for all.
    virtual Energy energyBelow(const double* x, const double* y, std::size_t count, double cutoff, double* above,
                               std::size_t& aboveCount) const;
    /// Adds each square to its column, and returns their sum.
    virtual double addSquares(std::span<const double> values, double* columns) const;
    /// |y - x| over the largest of |x|, |y|, `rowSize` and the column's size; -1 where both are 0. Returns the largest,
    /// or 0.
    virtual double relativeErrors(const double* x, const double* y, std::size_t count, double rowSize,
                                  const double* columnSizes, double* out) const;
    /// Adds each error to its column, and returns the Tally of all.
    virtual Tally addErrors(std::span<const double> errors, double threshold, Tallies columns) const;

    /// Of a run of one position's logits, whose `earlier` runs say which of them weigh little.
    virtual LogitSums logitSums(Values baseline, Values target, double shift, double maskBelow,
                                const LogitSums& earlier) const;

    virtual void rotateRows(const Rotation& rotation, Values rows, std::byte* out) const;
    virtual void addRotation(const Rotation& rotation, const RotationQuery& query, Values rows,
                             RotationSums& sums) const;
    /// The bare transform in place, for benchmarks; `data` must be aligned to 64 bytes and `length` a power of two
    /// from 16.
    virtual void butterfly(float* data, std::size_t count, std::size_t length) const;

    virtual void subtract(DifferenceRule rule, const double* x, const double* y, std::size_t count, double* out) const;
    /// Includes each value in the Interval that `low` and `high` hold at its index.
    virtual void fold(std::span<const double> values, double* low, double* high) const;
    /// The union of such Intervals.
    virtual Interval unite(const double* low, const double* high, std::size_t count) const;
    /// Writes 1 where the brush matches and 0 elsewhere, and returns the number of matches.
    virtual Index match(const Brush& brush, const double* x, const double* y, const double* d, std::size_t count,
                        double* out) const;
    virtual void findSlots(const Bins& bins, std::span<const double> values, std::int32_t* out) const;

    /// Gives each code a byte, and reads no more bytes than hold them.
    virtual void unpack(BitStream stream, std::size_t count, std::uint8_t* out) const;
    /// The four bits from `shift` up of each word.
    virtual void pickNibbles(std::span<const std::uint32_t> words, unsigned shift, std::uint8_t* out) const;
    virtual void dequantise(const CodeRun& run, float* out) const;
    /// GGUF's q4_0 and q8_0. A block is an f16 scale and 32 codes: signed bytes, or the low halves of 16 bytes and then
    /// their high halves, each less 8.
    virtual void dequantiseBlocks(const std::uint8_t* blocks, std::size_t count, bool areBytes, float* out) const;
};

} // namespace ts
